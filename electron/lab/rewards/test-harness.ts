// What runs in the sandbox around a model's code and its test cases. The code sees neither the cases nor their
// assertions, and everything built in is frozen before it starts, so the only way to pass is to give the right values.

const FREEZE = `() => {
  // On a frozen prototype these could not be overridden by assignment, as in this.name = 'ParseError'.
  for (const { prototype } of [Object, Function, Error, TypeError, RangeError, SyntaxError]) {
    for (const [key, { value, writable }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (!writable) continue;
      Object.defineProperty(prototype, key, {
        get: () => value,
        set(own) { Object.defineProperty(this, key, { value: own, writable: true, enumerable: true, configurable: true }); },
      });
    }
  }
  const unnamed = [[].values(), ''[Symbol.iterator](), new Map().keys(), new Set().keys(), ''.matchAll(/x/g),
    function* () {}, async function () {}, async function* () {}];
  const reached = new Set(unnamed.map(Object.getPrototypeOf));
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    Object.defineProperty(globalThis, name, { writable: false, configurable: false });
    reached.add(globalThis[name]);
  }
  for (const object of reached) {
    if (Object(object) !== object || object === globalThis) continue;
    reached.add(Object.getPrototypeOf(Object.freeze(object)));
    for (const key of Reflect.ownKeys(object)) reached.add(Object.getOwnPropertyDescriptor(object, key).value);
  }
}`;

/** Node's assert, reporting each outcome to `check`. */
const ASSERT = `(check) => {
  const isObject = (value) => typeof value === 'object' && value !== null;
  const kindOf = (value) => [Array, Map, Set, Date, RegExp].find((kind) => value instanceof kind);
  const alike = (same) => function deep(a, b) {
    if (!isObject(a) || !isObject(b)) return !isObject(a) && !isObject(b) && same(a, b);
    const kind = kindOf(a);
    if (kind !== kindOf(b) || (kind === Array && a.length !== b.length)) return false;
    if (kind === Date || kind === RegExp) return kind === Date ? +a === +b : String(a) === String(b);
    if (kind === Map || kind === Set) {
      const within = (some, all) => [...some].every((one) => [...all].some((other) => deep(one, other)));
      return within(a, b) && within(b, a);
    }
    const keys = Object.keys(a);
    return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && deep(a[key], b[key]));
  };
  const strict = (a, b) => a === b || Object.is(a, b);
  const loose = (a, b) => a == b || Object.is(a, b);
  const fits = (error, wanted) => wanted instanceof RegExp ? wanted.test(error)
    : typeof wanted === 'function' ? (wanted.prototype && error instanceof wanted) || wanted(error) === true
    : !isObject(wanted) || Object.keys(wanted).every((key) => fits(error[key], wanted[key]) && (isObject(wanted[key]) || error[key] === wanted[key]));
  const throws = (run, wanted) => {
    try { run(); } catch (error) {
      // Calling a function that was never written throws too.
      return wanted ? fits(error, wanted) : !(error instanceof ReferenceError);
    }
    return false;
  };
  const build = (same) => {
    const assert = (value) => check(value);
    const pairs = { Equal: same, StrictEqual: strict, DeepEqual: alike(same), DeepStrictEqual: alike(strict) };
    for (const [name, holds] of Object.entries(pairs)) {
      assert[name[0].toLowerCase() + name.slice(1)] = (a, b) => check(holds(a, b));
      assert['not' + name] = (a, b) => check(!holds(a, b));
    }
    return Object.assign(assert, {
      ok: assert,
      fail: () => check(false),
      match: (text, pattern) => check(typeof text === 'string' && pattern.test(text)),
      throws: (run, wanted) => check(throws(run, wanted)),
      doesNotThrow: (run) => (run(), check(true)),
    });
  };
  return Object.assign(build(loose), { strict: build(strict) });
}`;

/** The name by which a case's statement is handed to the harness. */
export const RUN_CASE = '$case';

/** Takes the code, which ends by returning what it defines, and the cases. Gives how many of them pass. */
export const HARNESS = `async (code, cases) => {
  (${FREEZE})();
  const builtIn = new Set(Object.getOwnPropertyNames(globalThis));
  const toolsFor = (assert) => [assert, { ...console, assert }, (name) => {
    if (!/^(node:)?assert/.test(name)) throw new Error('There is no module ' + name);
    return name.endsWith('strict') ? assert.strict : assert;
  }];
  let [passed, held, broken] = [0, 0, 0];
  const assert = (${ASSERT})((holds) => {
    if (holds) return void held++;
    broken++;
    throw new Error('The assertion failed');
  });
  const runCase = async (run) => {
    held = broken = 0;
    try { await run(); } catch { broken++; }
    if (held > 0 && broken === 0) passed++;
  };

  const module = { exports: {} };
  const ownTools = toolsFor((${ASSERT})(() => {}));
  const declared = Function('assert', 'console', 'require', 'module', 'exports', code)(...ownTools, module, module.exports);
  const defined = Object.create(null);
  for (const [name, value] of Object.entries({ ...module.exports, ...declared })) {
    if (!builtIn.has(name)) defined[name] = value;
  }
  const source = 'with (this) return async (${RUN_CASE}, assert, console, require) => {{' + cases + '\\n}}';
  try { await Function(source).call(defined)(runCase, ...toolsFor(assert)); } catch {}
  return passed;
}`;
