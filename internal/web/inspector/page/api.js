// The server's routes. A source is a path such as "sessions/main~ID".

const dotBytes = 20;

function address(path, query = {}) {
  const chosen = Object.entries(query).filter(([, value]) => value != null);
  // The origin leaves out any key that the operator typed into the address, which fetch would refuse.
  return `${location.origin}${location.pathname.replace(/[^/]*$/, '')}api/${path}?${new URLSearchParams(chosen)}`;
}

async function get(path, query) {
  const response = await fetch(address(path, query), { signal: AbortSignal.timeout(15000) }).catch(() => {
    throw new Error('the server does not answer');
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw Object.assign(new Error(body.error ?? `the server answered ${response.status}`), { gone: response.status === 404 && 'error' in body, busy: response.status === 503 });
}

export const getSources = async () => (await get('sources')).json();
export const getOverview = async (source, level) => (await get(source, { level })).json();
export const getLevel = async (source, level) => (await get(`${source}/level`, { level })).json();
export const getPlayers = async (source, query) => (await get(`${source}/players`, query)).json();
export const getShots = async (source, query) => (await get(`${source}/shots`, query)).json();
export const shotAddress = (source, shot) => address(`${source}/shot.svg`, { shot: shot.id, tick: shot.tick });

// picture.go gives the layout.
export async function getPicture(source, query) {
  const buffer = await (await get(`${source}/picture`, query)).arrayBuffer();
  const end = 4 + new DataView(buffer).getUint32(0, true);
  const picture = JSON.parse(new TextDecoder().decode(buffer.slice(4, end)));
  const data = new DataView(buffer, end);
  picture.dots = {
    count: data.byteLength / dotBytes,
    x: (i) => data.getFloat32(i * dotBytes, true),
    z: (i) => data.getFloat32(i * dotBytes + 4, true),
    index: (i) => data.getUint32(i * dotBytes + 8, true),
    generation: (i) => data.getUint32(i * dotBytes + 12, true),
    kind: (i) => data.getUint16(i * dotBytes + 16, true),
    sent: (i) => data.getUint16(i * dotBytes + 18, true) !== 0,
    mark: (i) => data.getUint16(i * dotBytes + 18, true),
  };
  return picture;
}
