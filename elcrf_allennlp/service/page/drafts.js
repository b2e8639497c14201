// What is being typed, until it is part of the work. It outlasts a reload of the tab, and a server that is away.

const KEY = "elcrf drafts";

export class Drafts extends Map {
  #mayStore;

  // Patients' notes may be stored only if the person has asked for that.
  constructor(mayStore) {
    super(JSON.parse(sessionStorage.getItem(KEY)) ?? []);
    this.#mayStore = mayStore;
  }

  // Without a draft, it drops the one that was there.
  put(key, draft) {
    draft ? this.set(key, draft) : this.delete(key);
    this.store();
  }

  store() {
    sessionStorage.removeItem(KEY);
    try {
      if (this.size && this.#mayStore()) sessionStorage.setItem(KEY, JSON.stringify([...this]));
    } catch {} // a paste of megabytes doesn't fit, and is then only in its box
  }
}
