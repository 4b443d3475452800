// Choices that outlive the page, where the browser allows it.

function store(find) {
  return {
    get(name, fallback) {
      let text = null;
      try {
        text = find().getItem(name);
        return JSON.parse(text) ?? fallback;
      } catch {
        return text ?? fallback; // a bare word is not JSON
      }
    },
    set(name, value) {
      try {
        find().setItem(name, JSON.stringify(value));
      } catch {
        // Storage is switched off; the choice holds until the page is closed.
      }
    },
  };
}

export const inBrowser = store(() => localStorage);
export const inTab = store(() => sessionStorage);
