import type { McpServer } from "@modelcontextprotocol/server";

export function teamServer(flagFile?: string): McpServer;
