// Import this just before Ink. Its layout engine reads its own WebAssembly from a data: URL with `fetch` if there is
// one, which loads Node's whole HTTP client and doubles the wait for the first frame. Without, it decodes the URL.
// The engine looks as it is imported, so `fetch` is back before anything else can run.
const fetchProperty = Object.getOwnPropertyDescriptor(globalThis, 'fetch');
if (fetchProperty) {
  Reflect.deleteProperty(globalThis, 'fetch');
  queueMicrotask(() => Object.defineProperty(globalThis, 'fetch', fetchProperty));
}
