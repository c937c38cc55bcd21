/** The token of `#token=…`. A fragment is never sent to a server, so it stays out of access logs. */
export function fragmentToken() {
  // A plus sign in a key is a plus sign, not a form's space.
  return new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token') ?? '';
}
