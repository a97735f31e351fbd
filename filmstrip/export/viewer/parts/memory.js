// What the browser remembers. Each fact has a key of its own, so tabs never erase each other's.

const PREFIX = "filmstrip:";

class Memory {
  /** False once something could be held only until the page closes. */
  isLasting = true;
  #open;
  #cached = new Map();
  #unstored = new Map();

  constructor(open) {
    this.#open = open;
  }

  get(key) {
    if (this.#unstored.has(key)) return this.#unstored.get(key);
    if (!this.#cached.has(key)) this.#cached.set(key, this.#read(key));
    return this.#cached.get(key);
  }

  /** `null` forgets. */
  set(key, value) {
    this.#cached.set(key, value);
    try {
      if (value === null) this.#open().removeItem(PREFIX + key);
      else this.#open().setItem(PREFIX + key, JSON.stringify(value));
      this.#unstored.delete(key);
    } catch {
      // Storage can be full, or switched off.
      this.#unstored.set(key, value);
      this.isLasting = false;
    }
  }

  /** Take in what other tabs have stored: under one full key, or under all. */
  refresh(storedKey) {
    if (storedKey) this.#cached.delete(storedKey.slice(PREFIX.length));
    else this.#cached.clear();
  }

  #read(key) {
    try {
      return JSON.parse(this.#open().getItem(PREFIX + key));
    } catch {
      return null;
    }
  }
}

export const memory = new Memory(() => localStorage);
export const tabMemory = new Memory(() => sessionStorage);
