export interface Definition {
  readonly name: string;
  readonly kind: "function" | "method" | "class" | "type" | "constant" | "module" | "table" | "resource";
  /** The name of the definition that holds it. */
  readonly container?: string;
  /** From 1, both included. */
  readonly line: number;
  readonly endLine: number;
}

export interface LocatedDefinition extends Definition {
  readonly path: string;
}

export interface Reference {
  readonly path: string;
  readonly line: number;
  /** The line, trimmed. */
  readonly text: string;
  /** The innermost definition around it. */
  readonly within?: Definition;
}

export interface Capped<Item> {
  readonly items: readonly Item[];
  /** There are more, or some files were not looked at. */
  readonly partial: boolean;
}

/** What one tree defines and uses. A file that the background build has not reached is parsed when asked about. */
export interface Symbols {
  /** In order of their lines. Empty for a language that is not parsed. */
  outline(path: string): Promise<readonly Definition[]>;
  definitionsOf(name: string, limit: number): Promise<Capped<LocatedDefinition>>;
  /** In any language, so a table's or a route's name links SQL, server and client. */
  referencesTo(name: string, limit: number): Promise<Capped<Reference>>;
  callersOf(definition: LocatedDefinition, limit: number): Promise<Capped<Reference>>;
  calleesOf(definition: LocatedDefinition, limit: number): Promise<Capped<LocatedDefinition>>;
  /** The tree's own files that `path` imports. */
  importsOf(path: string): Promise<readonly string[]>;
  dependantsOf(path: string, limit: number): Promise<Capped<string>>;
}
