// All that the user has chosen is in the address, so that it can be reloaded and gone back to.

export const chosen = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function address(choices) {
  const given = Object.entries(choices).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`.replaceAll("%2F", "/");
}

export const addressWith = (changes) => address({ ...chosen(), ...changes });
