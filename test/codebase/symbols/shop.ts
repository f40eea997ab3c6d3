/** A monorepo in every language. */
export const SHOP = {
  "package.json": '{ "name": "shop", "workspaces": ["web", "money"] }',
  "money/package.json": '{ "name": "@shop/money", "main": "dist/money.min.js", "exports": { "./*": "./dist/*.js" } }',
  "money/src/Money.ts": 'export * from "./round.js";\nexport { format as show } from "./format";\n',
  "money/src/round.ts": "export function round(n: number) {\n  return n;\n}\n",
  "money/src/format.ts": "export const format = () => 1;\n",
  "web/base.json": '{ // shared\n "compilerOptions": { "paths": { "~/*": ["./src/*"], } } }',
  "web/tsconfig.json": '{ "extends": "./base" }',
  "web/src/cart/index.ts":
    'import { round } from "@shop/money";\nexport class Cart {\n  total() {\n    return round(this.size());\n  }\n  size() {}\n}\n',
  "web/src/page.tsx":
    'import * as money from "@shop/money";\nimport { Cart } from "~/cart";\nmoney.show(new Cart());\n',
  "web/src/other.js":
    'const f = require("@shop/money/format");\nfunction round() {}\nround(fetch(`/orders/${id}/lines`));\n',
  "web/src/loop-a.js": 'export * from "./loop-b.js";\nimport { none } from "./loop-b.js";\nimport "./missing.js";\n',
  "web/src/loop-b.js": 'export * from "./loop-a.js";\n',

  "api/pyproject.toml": "",
  "api/src/api/__init__.py": "from .orders import place\nfrom .tax import *\n",
  "api/src/api/json.py": "",
  "api/src/api/orders.py":
    'import json\nfrom . import tax\n@route("/orders/<int:id>/lines")\ndef place():\n    return tax.rate(run("select * from PURCHASES"))\n',
  "api/src/api/tax.py": "def rate(x): pass\n",
  "api/tests/test_orders.py": "import api\napi.place()\n",
  "jobs/nightly.py": "from api import rate\n",
  "db/schema.sql": "CREATE TABLE Purchases (id int);\nCREATE VIEW recent AS SELECT * FROM purchases;\n",

  "cli/go.mod": "module example.com/cli\n",
  "cli/main.go": 'package main\nimport "example.com/cli/flags"\nfunc main() { flags.Parse(usage()) }\n',
  "cli/help.go": "package main\nfunc usage() {}\n",
  "cli/flags/parse.go": "package flags\nfunc Parse() {}\n",
  "cli/flags/unused.go": "package flags\nfunc Unused() {}\n",

  "jvm/src/main/java/shop/Till.java":
    "package shop;\nimport static shop.pay.Card.charge;\nimport shop.tax.*;\nclass Till { Rate r; }\n",
  "jvm/src/main/java/shop/pay/Card.java": "package shop.pay;\npublic class Card {}\n",
  "jvm/src/main/java/shop/tax/Rate.java": "package shop.tax;\npublic class Rate {}\n",
  "jvm/src/test/java/shop/TillTest.java": "package shop;\nclass TillTest { Till till; Card unseen; }\n",

  "rs/Cargo.toml": '[package]\nname = "shop-core"\n',
  "rs/src/lib.rs": "mod stock;\npub use stock::shelf::Shelf;\n",
  "rs/src/stock/mod.rs": "pub mod shelf;\npub fn count() {}\n",
  "rs/src/stock/shelf.rs": "use super::count;\npub struct Shelf;\n",
  "rs/tests/all.rs": "use shop_core::Shelf;\n",

  "native/include/shop/scale.h": "int weigh(void);\n",
  "native/src/scale.c":
    '#include <stdio.h>\n#include <shop/scale.h>\n#include "units.h"\nint weigh(void) { return 1; }\n',
  "native/src/units.h": "#define GRAM 1\n",
  "native/src/till.cpp": "#include <shop/scale.h>\nint ring() { return weigh(); }\n",

  "gem/lib/shop.rb": 'require "shop/basket"\nrequire_relative "version"\nrequire "json"\n',
  "gem/lib/shop/basket.rb": "class Basket; end\n",
  "gem/lib/version.rb": 'VERSION = "1"\n',

  "net/App/Checkout.cs": "using Shop.Pay;\nnamespace Shop.App { class Checkout { Wallet w; Receipt r; } }\n",
  "net/Pay/Wallet.cs": "namespace Shop.Pay;\nclass Wallet {}\n",
  "net/Old/Wallet.cs": "namespace Shop.Old;\nclass Wallet {}\n",
  "net/Receipt.cs": "namespace Shop;\nclass Receipt {}\n",

  "infra/main.tf": 'variable "zone" {}\nmodule "net" {\n  source = "./network"\n  zone = var.zone\n}\n',
  "infra/network/main.tf": 'variable "zone" {}\n',
};
