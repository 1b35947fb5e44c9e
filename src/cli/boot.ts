import { isAscii, transcode } from "node:buffer";
import { accessSync, constants, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";

// Runs the program's chunks from V8's compiled form of them, because compiling took longer than
// most commands do. That form is kept only beside its chunk: anywhere else, whatever could write
// there could run as Drover.

interface Module {
  exports: unknown;
}

/** As the build wraps each chunk. */
type Chunk = (require: (name: string) => unknown, module: Module, importMetaUrl: string) => void;

/** The file ends in a checksum of the rest, which starts from `seed`, that of the source. */
interface Cache {
  readonly file: string;
  readonly seed: number;
}

const SUM_BYTES = 4;

const dir = fileURLToPath(new URL("program/", import.meta.url));
const requirePackage = createRequire(import.meta.url);
const loaded = new Map<string, Module>();

function load(name: string): unknown {
  if (!name.startsWith("./")) return requirePackage(name);
  let module = loaded.get(name);
  if (!module) {
    module = { exports: {} };
    loaded.set(name, module);
    (compile(dir + name.slice(2)).runInThisContext() as Chunk)(load, module, import.meta.url);
  }
  return module.exports;
}

function compile(filename: string): Script {
  const bytes = readFileSync(filename);
  // Both ways are faster than having Node decode the UTF-8.
  const source = isAscii(bytes)
    ? bytes.toString("latin1")
    : transcode(bytes, "utf8", "utf16le").toString("utf16le");
  const cacheFile = `${filename}.${process.versions.v8}-${process.arch}.cache`;
  const cache = { file: cacheFile, seed: crc32(bytes) };
  const cachedData = readCache(cache);
  if (cachedData) return new Script(source, { filename, cachedData });
  return compileInto(cache, source, filename) ?? new Script(source, { filename });
}

/** V8 crashes on a damaged cache, and runs that of any source of the same length. */
function readCache({ file, seed }: Cache): Buffer | null {
  try {
    const stored = readFileSync(file);
    const data = stored.subarray(0, -SUM_BYTES);
    return stored.readUInt32LE(data.length) === crc32(data, seed) ? data : null;
  } catch {
    return null;
  }
}

function compileInto({ file, seed }: Cache, source: string, filename: string): Script | null {
  try {
    accessSync(dir, constants.W_OK);
    // V8 would otherwise leave each function until its first call, and so out of the cache.
    const { setFlagsFromString } = requirePackage("node:v8") as typeof import("node:v8");
    setFlagsFromString("--no-lazy");
    const script = new Script(source, { filename });
    setFlagsFromString("--lazy");
    const [data, sum] = [script.createCachedData(), Buffer.alloc(SUM_BYTES)];
    sum.writeUInt32LE(crc32(data, seed));
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, Buffer.concat([data, sum]));
    renameSync(draft, file);
    return script;
  } catch {
    // An installation that is read-only, or on a full disk, only starts more slowly.
    return null;
  }
}

load("./main.js");
