// Joins QuickJS and glue.wat into one module. It knows only what those two need, and so takes a
// fraction of the time and the download of a general linker.
import { Buffer } from "node:buffer";
import { join, list, name, number, Reader, sized } from "./binary.mjs";
import { relocate } from "./relocate.mjs";

const ids = { type: 1, import: 2, function: 3, table: 4, memory: 5, global: 6, export: 7, element: 9, dataCount: 12, code: 10, data: 11 };
const [functionKind, memoryKind] = [0, 2];
const headerBytes = 8;
const passive = 1;

function parse(bytes) {
  const sections = new Map();
  for (const r = new Reader(bytes.subarray(headerBytes)); !r.done; ) sections.set(r.byte(), r.sized());
  const section = (id) => new Reader(sections.get(id));
  const unparsed = (id) => {
    const r = section(id);
    return { count: r.number(), items: r.rest() };
  };
  const readImport = (r) => ({ module: r.name(), name: r.name(), kind: r.byte(), type: r.number() });
  const imports = [];
  section(ids.import).list((r) => {
    const entry = readImport(r);
    if (entry.kind === functionKind) imports.push(entry);
    else r.number(); // The glue's import of the memory has a least size.
  });
  return {
    sections,
    imports,
    exports: new Map(section(ids.export).list((r) => [r.name(), { kind: r.byte(), index: r.number() }])),
    functionTypes: section(ids.function).list((r) => r.number()),
    bodies: section(ids.code).list((r) => r.sized()),
    types: unparsed(ids.type),
    globals: unparsed(ids.global),
    data: unparsed(ids.data),
  };
}

const concatenate = (a, b) => join(number(a.count + b.count), a.items, b.items);

/** Returns the map from a module's indices of functions to those of the linked module. */
function functionMap(module, imports, firstDefined, resolve) {
  return (index) => {
    const entry = module.imports[index];
    if (!entry) return firstDefined + index - module.imports.length;
    return imports.includes(entry) ? imports.indexOf(entry) : resolve(entry.name);
  };
}

function relocateElements(section, func) {
  const segments = new Reader(section).list((r) => {
    const start = r.at;
    r.take(2); // An active segment, and i32.const.
    r.number();
    r.take(1); // The offset's end.
    return join(section.subarray(start, r.at), list(r.list(() => number(func(r.number())))));
  });
  return list(segments);
}

/** Fills the glue's one data segment, as glue.wat describes it. */
function scriptSegment(script) {
  const text = Buffer.from(`bundle.js\0${script}\0`);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(text.length);
  return { count: 1, items: join(number(passive), sized(join(length, text))) };
}

export function link(engineBytes, glueBytes, script) {
  const engine = parse(engineBytes);
  const glue = parse(glueBytes);
  const glueType = (index) => engine.types.count + index;
  for (const entry of glue.imports) entry.type = glueType(entry.type);

  const imports = [...engine.imports.filter((i) => i.module !== "env"), ...glue.imports.filter((i) => i.module !== "quickjs")];
  const fromEngine = (exported) => engineFunc(engine.exports.get(exported).index);
  const fromGlue = (exported) => glueFunc(glue.exports.get(exported).index);
  const engineFunc = functionMap(engine, imports, imports.length, fromGlue);
  const glueFunc = functionMap(glue, imports, imports.length + engine.bodies.length, fromEngine);
  const engineMaps = { func: engineFunc, global: (i) => i, data: (i) => i };
  const glueMaps = { func: glueFunc, global: (i) => engine.globals.count + i, data: (i) => engine.data.count + i };

  const sections = {
    type: concatenate(engine.types, glue.types),
    import: list(imports.map((i) => join(name(i.module), name(i.name), number(functionKind), number(i.type)))),
    function: list([...engine.functionTypes, ...glue.functionTypes.map(glueType)].map((type) => number(type))),
    table: engine.sections.get(ids.table),
    memory: engine.sections.get(ids.memory),
    global: concatenate(engine.globals, glue.globals),
    export: list([
      join(name("memory"), number(memoryKind), number(0)),
      ...["_initialize", "reprise_event_v1"].map((n) => join(name(n), number(functionKind), number(fromGlue(n)))),
    ]),
    element: relocateElements(engine.sections.get(ids.element), engineFunc),
    dataCount: number(engine.data.count + 1),
    code: list([...engine.bodies.map((b) => relocate(b, engineMaps)), ...glue.bodies.map((b) => relocate(b, glueMaps))].map(sized)),
    data: concatenate(engine.data, scriptSegment(script)),
  };
  return join(engineBytes.subarray(0, headerBytes), ...Object.entries(sections).map(([id, bytes]) => join(number(ids[id]), sized(bytes))));
}
