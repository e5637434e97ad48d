// What a page that passes no notify gets: a line of text over the game.

let banner;

export function showBanner(text) {
  if (!banner) {
    banner = document.createElement('div');
    banner.id = 'retick-banner';
    banner.setAttribute('role', 'status');
    banner.style.cssText = `position: fixed; top: 15%; left: 50%; transform: translateX(-50%); z-index: 1000;
      width: max-content; max-width: min(80ch, 100vw - 60px); padding: 12px 18px; border-radius: 8px; background: #10151ce8; color: #fff;
      font: 16px/1.4 system-ui, sans-serif; white-space: pre-wrap`;
    document.documentElement.append(banner);
  }
  banner.textContent = text;
  banner.hidden = !text;
}
