// Prints the SQL that Prisma's own engine makes of some schema files. The first argument is the engine's folder.
import { readFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [folder, ...names] = process.argv.slice(2);
const bindings = await import(pathToFileURL(`${folder}/schema_engine_bg.js`).href);
const { instance } = await WebAssembly.instantiate(readFileSync(`${folder}/schema_engine_bg.wasm`), { "./schema_engine_bg.js": bindings });
bindings.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start?.();

// The engine wants a database, though it needs none to compare a schema with nothing.
const ok = (value) => ({ ok: true, value, map: (f) => ok(f(value)), flatMap: (f) => f(value) });
const database = { provider: "postgres", adapterName: "none" };
const connection = {
  ...database,
  queryRaw: async () => ok({ columnNames: [], columnTypes: [], rows: [] }),
  executeRaw: async () => ok(0),
  executeScript: async () => ok(),
  startTransaction: async () => ok(),
  getConnectionInfo: () => ok({ supportsRelationJoins: false }),
  dispose: async () => ok(),
};
const adapter = { ...database, connect: async () => ok(connection), connectToShadowDb: async () => ok(connection) };

const files = names.map((path) => ({ path, content: readFileSync(path, "utf8") }));
const engine = await bindings.SchemaEngine.new({ datamodels: files.map((f) => [f.path, f.content]) }, () => {}, adapter);
const { stdout } = await engine.diff({
  from: { tag: "empty" },
  to: { tag: "schemaDatamodel", files },
  script: true,
  exitCode: null,
  filters: { externalTables: [], externalEnums: [] },
});
process.stdout.write(stdout);
