/** The bytes that the build compiles from the AssemblyScript in a folder `NAME/assembly`. */
declare module '#wasm/*' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

/** TypeScript has these types only in its library for browsers. */
declare namespace WebAssembly {
  class Module {
    constructor(bytes: Uint8Array);
  }
  class Memory {
    constructor(pages: { initial: number; maximum?: number });
    readonly buffer: ArrayBuffer;
    grow(pages: number): number;
  }
  class Instance {
    constructor(module: Module, imports?: Record<string, Record<string, unknown>>);
    readonly exports: unknown;
  }
}
