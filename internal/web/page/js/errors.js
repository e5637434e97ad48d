// Why a game could not begin or go on, in words for the player.

const advice = {
  outdated: 'This page is out of date. Reload it to get the version that the server runs. '
    + "If you have just changed the game's code, restart the server from it first.",
  full: 'The session is full. Try again in a moment.',
  draining: 'The server is shutting down.',
  kicked: 'You were removed from the session.',
  replaced: 'You have joined from somewhere else.',
  ended: 'The session is over.',
  'timed out': 'The connection was lost for too long.',
  unreachable: 'The server cannot be reached.',
};

export class GameError extends Error {
  // reason is a word for programs, and message is for people. Show it as text: the server wrote part of it.
  constructor(reason, detail) {
    super(Object.hasOwn(advice, reason) ? `${advice[reason]}\n(${detail})` : detail);
    this.name = 'GameError';
    this.reason = reason;
  }
}

const requestTimeout = 15_000;

// ask gets JSON from the server, with a POST if there is a body.
export async function ask(url, body) {
  const post = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) };
  let response, text;
  try {
    response = await fetch(url, { ...post, signal: AbortSignal.timeout(requestTimeout) });
    text = await response.text();
  } catch (error) {
    throw new GameError('unreachable', `${url.origin}: ${error.message}`);
  }
  const answer = parse(text);
  if (response.ok && answer) return answer;
  throw new GameError(answer?.reason ?? 'unreachable', answer?.error ?? `${url.pathname} gave HTTP status ${response.status}`);
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

export function fromBase64(text) {
  return Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
}
