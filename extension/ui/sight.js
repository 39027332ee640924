// Whether the user can really see this frame. The page around it can cover it, fade it or clip it.

/** A question must be in sight this long, so that a click that was meant for something else answers nothing. */
export const SHOWN_MILLISECONDS = 700;
/** Less of the frame than this may be a button without its words. */
const LEAST = { width: 240, height: 100 };

/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {IntersectionObserverEntry & {isVisible?: boolean}} entry Only Chromium says `isVisible`. */
function note({ isVisible, intersectionRect: { width, height } }) {
  const { dataset } = document.documentElement;
  if (isVisible && width >= LEAST.width && height >= LEAST.height) {
    timer ??= setTimeout(() => (dataset.inSight = ""), SHOWN_MILLISECONDS);
  } else {
    clearTimeout(timer);
    timer = undefined;
    delete dataset.inSight;
  }
}

/** Starts watching. Returns a test that is false wherever the browser cannot vouch for the frame. */
export function watchSight() {
  const options = { trackVisibility: true, delay: 100, threshold: [0, 0.2, 0.4, 0.6, 0.8, 0.99] };
  const observer = new IntersectionObserver((entries) => entries.forEach(note), options);
  const watch = () => {
    observer.disconnect();
    observer.observe(document.documentElement);
  };
  addEventListener("resize", watch);
  watch();
  return () => {
    observer.takeRecords().forEach(note);
    return "inSight" in document.documentElement.dataset;
  };
}
