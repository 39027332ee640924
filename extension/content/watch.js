// Says when the page may have moved or changed, at most once in a frame.

const EVENTS = ["scroll", "load", "toggle", "transitionrun", "animationstart"];
/** A change of layout or of the address sends no event, so the page is looked at also when it seems quiet. */
const TICK_MILLISECONDS = { busy: 250, quiet: 1000 };
/** An animation goes on without events, so looking goes on until things have stood still for this long. */
const STILL_FRAMES = 3;

export class PageWatch {
  /** Counts the changes of the page's content. */
  revision = 0;
  #look;
  #frames = 0;
  #roots = new WeakSet();
  #stopped = new AbortController();
  #observer = new MutationObserver(() => {
    this.revision++;
    this.#wake(STILL_FRAMES);
  });
  #timer = setTimeout(() => this.#wake(STILL_FRAMES));
  #stirred = 0;

  /** @param {() => boolean} look Returns whether anything has moved. */
  constructor(look) {
    this.#look = look;
    this.include(document);
    addEventListener("resize", () => this.#wake(STILL_FRAMES), { signal: this.#stopped.signal });
  }

  /** Neither events nor mutations leave a shadow root or a frame. @param {Node} root */
  include(root) {
    if (this.#roots.has(root)) return;
    this.#roots.add(root);
    const options = { capture: true, passive: true, signal: this.#stopped.signal };
    for (const type of EVENTS) root.addEventListener(type, () => this.#wake(STILL_FRAMES), options);
    this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  stop() {
    this.#stopped.abort();
    this.#observer.disconnect();
    clearTimeout(this.#timer);
  }

  /** @param {number} frames */
  #wake(frames) {
    if (frames === STILL_FRAMES) this.#stirred = performance.now();
    if (!this.#frames) requestAnimationFrame(this.#step);
    this.#frames = Math.max(this.#frames, frames);
  }

  #step = () => {
    const left = this.#frames - 1;
    this.#frames = 0;
    if (this.#stopped.signal.aborted) return;
    const pace = performance.now() - this.#stirred < TICK_MILLISECONDS.quiet ? "busy" : "quiet";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#wake(1), TICK_MILLISECONDS[pace]);
    const frames = this.#look() ? STILL_FRAMES : left;
    if (frames) this.#wake(frames);
  };
}
