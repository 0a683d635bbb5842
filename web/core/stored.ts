/** One value that this device keeps. A browser may refuse to, and then it lasts as long as the page. */
export function stored<T>(name: string, place: 'localStorage' | 'sessionStorage' = 'localStorage') {
  const key = `wakeful.${name}`;
  let unsaved: T | undefined;
  return {
    get(): T | undefined {
      try {
        return unsaved ?? JSON.parse(window[place].getItem(key) ?? 'null') ?? undefined;
      } catch {
        return unsaved;
      }
    },
    set(value: T | undefined): void {
      try {
        unsaved = undefined;
        if (value === undefined) window[place].removeItem(key);
        else window[place].setItem(key, JSON.stringify(value));
      } catch {
        unsaved = value;
      }
    },
  };
}
