import type { Services } from "../services.js";

export interface ForgePlace {
  readonly name: string;
  readonly path: string;
}

export async function cloneUrlOf({ connections }: Pick<Services, "connections">, place: ForgePlace): Promise<string> {
  return (await (await connections.forge(place.name)).repository(place.path).describe()).cloneUrl;
}
