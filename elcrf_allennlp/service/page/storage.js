// A map from keys to values in IndexedDB, which all the tabs of one browser share.

export const VERSION = 3; // of what the page stores, in its head. `released.js` reads the earlier ones.
const SCHEMA = 2; // of the database itself, which has one store
const STORE = "cells";
export const HEAD = "head"; // the key of a value whose `revision` counts the writes

export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
export const itemsIn = (cells) =>
  [...cells].filter(([key, item]) => item && key.startsWith("item ")).map(([, item]) => item);

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

// Whether the work done under one model suits another: a newer one may have more fields, or fewer.
export const isAkin = (own, others) =>
  own.every((one) => others.includes(one)) || others.every((one) => own.includes(one));

// The databases of this model's task, each with the fields that its work was done under. The one that suits it is first.
export async function findDatabases(model) {
  const [prefix, own] = [`elcrf ${model.task ?? "text"} `, Object.keys(model.fields)];
  const names = (await indexedDB.databases()).map(({ name }) => name).filter((name) => name.startsWith(prefix));
  const found = names.sort().map((name) => ({ name, fields: JSON.parse(name.slice(prefix.length)), exists: true }));
  const name = prefix + JSON.stringify(own);
  const suited = found.find((one) => one.name === name) ?? found.find((one) => isAkin(own, one.fields)) ?? { name };
  return [suited, ...found.filter((one) => one !== suited)];
}

// `onChange` is called when another tab has written, and `onErased` is called if one erased it all.
export async function openStorage(name, onChange = () => {}, onErased = () => {}) {
  const opening = indexedDB.open(name, SCHEMA);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  const database = await settled(opening);
  const channel = new BroadcastChannel(name);
  channel.onmessage = () => onChange();
  const close = () => {
    database.close();
    channel.close();
  };
  database.onversionchange = () => {
    close();
    onErased();
  };
  return {
    async read() {
      const store = database.transaction(STORE).objectStore(STORE);
      const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(settled));
      return new Map(keys.map((key, i) => [key, values[i]]));
    },

    // Gives false, and writes nothing, if another tab has written since `revision`. Null deletes a key.
    write(revision, changes) {
      const transaction = database.transaction(STORE, "readwrite");
      const store = transaction.objectStore(STORE);
      let isCurrent;
      store.get(HEAD).onsuccess = ({ target }) => {
        isCurrent = (target.result?.revision ?? 0) === revision;
        for (const [key, value] of isCurrent ? changes : []) value ? store.put(value, key) : store.delete(key);
      };
      return new Promise((resolve, reject) => {
        transaction.onabort = () =>
          reject(new Error("This browser has no room to keep that change, so it was not made."));
        transaction.oncomplete = () => {
          if (isCurrent) channel.postMessage(true);
          resolve(isCurrent);
        };
      });
    },

    close,

    async erase() {
      close();
      await settled(indexedDB.deleteDatabase(name));
    },
  };
}
