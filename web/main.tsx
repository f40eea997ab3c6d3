import { render } from "preact";
import { App } from "./shell/app.js";
import { applyTheme, savedTheme } from "./shell/theme.js";

applyTheme(savedTheme());
render(<App />, document.body.appendChild(document.createElement("div")));
