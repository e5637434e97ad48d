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

const restatesAdvice = /^the (server is shutting down|match is over|same account has connected|session has its)/;

function explain(reason, detail = '') {
  const sentence = detail.replace(/^[a-z]+\b/, (word) => word[0].toUpperCase() + word.slice(1)).replace(/^.*[\p{L}\d]$/u, '$&.');
  if (!Object.hasOwn(advice, reason)) return sentence;
  if (!detail || restatesAdvice.test(detail)) return advice[reason];
  // It may be the server that has no room, and not the session.
  return reason === 'full' ? sentence : `${advice[reason]}\n${sentence}`;
}

export class GameError extends Error {
  // reason is a word for programs, and message is for people. Show it as text: the server wrote part of it.
  constructor(reason, detail) {
    super(explain(reason, detail));
    this.name = 'GameError';
    this.reason = reason;
  }
}

// The browser's own words, such as "Failed to fetch", mean nothing to a player.
export function unreachable(cause) {
  throw Object.assign(new GameError('unreachable', 'check your connection, and try again'), { cause });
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
    unreachable(error);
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
