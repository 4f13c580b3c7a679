/** The type of "#worker" and "#wasm", which scripts/engine.ts writes. */
declare const text: string;
export default text;
