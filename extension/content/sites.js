// Each site's markup, as data. It refines the reading by structure, which takes over wherever a rule is silent
// or no longer matches. Rules go by markup and not by host, since Mastodon has many. None was tried live.

/**
 * An attribute of the post, or of the element `at` inside it. `pattern` picks out a part.
 * @typedef {{at?: string, attribute: string, pattern?: RegExp}} Value
 */

/**
 * Every string but those of `address` and `hosts` is a CSS selector.
 * @typedef {object} Site
 * @property {string} name
 * @property {string} post One post.
 * @property {string} [picture] Where in it the post's own picture lies, if it holds others too.
 * @property {string} [quote] A post inside a post, which has words of its own.
 * @property {string[]} [title] A heading that comes before the text, best first.
 * @property {string} [titleAttribute] The same, as an attribute of the post.
 * @property {string[]} [text] The post's words, best first.
 * @property {string} [loose] Words that are a post's even where nothing around them is marked as one.
 * @property {string} [not] What is never part of them.
 * @property {string} [cut] Shown only where the rest of the words is not in the page.
 * @property {boolean} [folds] Whether its "Show more" only unfolds words that are in the page.
 * @property {string} [stamp] Says when it was posted.
 * @property {(string | Value)[]} [address] The pieces of the post's address, where no stamp links to it.
 * @property {string[]} [hosts] Where a post's address may lie, besides the page's own host.
 * @property {boolean} [guessesAlt] Whether its software writes the pictures' alt text.
 */

/** @type {Site[]} */
export const SITES = [
  {
    name: "X",
    post: "article[data-testid=tweet]",
    quote: "div[role=link]",
    text: ["[data-testid=tweetText]"],
    loose: "[data-testid=tweetText]",
    not: "[data-testid=birdwatch-pivot], [data-testid=socialContext]",
    cut: "[data-testid=tweet-text-show-more-link]",
    hosts: ["x.com", "twitter.com"],
  },
  {
    name: "X, logged out",
    post: "article[data-tweet-id]",
    text: ["div[dir=auto].whitespace-pre-wrap"],
    not: "[data-slot=hover-card-trigger]",
    address: ["/i/status/", { attribute: "data-tweet-id" }],
    hosts: ["x.com", "twitter.com"],
  },
  {
    name: "Bluesky",
    post: "[data-testid^=feedItem-by-], [data-testid^=postThreadItem-by-], div[role=link]:has([data-testid=postText])",
    quote: "div[role=link]",
    text: ["[data-testid=postText]", "[data-word-wrap]"],
    loose: "[data-testid=postText]",
    folds: true,
    hosts: ["bsky.app"],
  },
  {
    name: "Mastodon",
    post: ".status[data-id], .status:has(> .status__content), .detailed-status, .h-entry:has(.status__content)",
    quote: ".status__quote",
    text: [".status__content__text", ".status__content"],
    not: ".quote-inline, .translate-button, .poll",
    folds: true,
  },
  {
    name: "Reddit",
    post: "shreddit-post, .thing.link, [data-testid=post-container]",
    quote: ".crosspost-preview",
    title: ["[slot=title]", "a.title", "h1, h3"],
    titleAttribute: "post-title",
    text: ["[slot=text-body]", ".usertext-body"],
    folds: true,
    address: [{ attribute: "permalink" }],
    hosts: ["www.reddit.com", "old.reddit.com"],
  },
  {
    name: "Telegram",
    post: ".tgme_widget_message",
    text: [".js-message_text", ".tgme_widget_message_text"],
    not: ".js-message_reply_text, .tgme_widget_message_reply, .tgme_widget_message_forwarded_from",
    folds: true,
    stamp: ".tgme_widget_message_date time",
    address: ["https://t.me/", { attribute: "data-post" }],
    hosts: ["t.me"],
  },
  {
    name: "Threads",
    post: "div[data-pressable-container=true]",
    hosts: ["www.threads.com", "www.threads.net"],
    guessesAlt: true,
  },
  {
    name: "Instagram",
    post: "article:has(._aagv, ._aade, img[src*='cdninstagram.'], img[alt^='Photo'][alt*='. May be '], a[href^='/p/'] > time)",
    title: ["h1"],
    hosts: ["www.instagram.com"],
    guessesAlt: true,
  },
  {
    name: "Facebook",
    post: ".userContentWrapper, :is([role=article], [aria-posinset]):has([data-ad-preview], [data-ad-comet-preview], [data-ad-rendering-role], [data-testid=post_message], .userContent)",
    quote: "[role=article]",
    text: [
      "[data-ad-preview=message], [data-ad-comet-preview=message], [data-ad-rendering-role=story_message]",
      "[data-testid=post_message], .userContent",
    ],
    hosts: ["www.facebook.com"],
    guessesAlt: true,
  },
  {
    name: "TikTok, in the feed",
    post: "[data-e2e=recommend-list-item-container]",
    text: ["[data-e2e=video-desc]", "[data-e2e=browse-video-desc]"],
    loose: "[data-e2e=video-desc], [data-e2e=browse-video-desc]",
    folds: true,
    address: [
      { at: "a[href^='/@']", attribute: "href", pattern: /^\/@[^/?]+/ },
      "/video/",
      { at: "[id^=xgwrapper-]", attribute: "id", pattern: /\d{6,}$/ },
    ],
    hosts: ["www.tiktok.com"],
  },
  {
    name: "TikTok, one video",
    post: ":not(html, body):has([data-e2e=browse-video-desc])",
    picture: "video, [id^=xgwrapper-], [data-e2e=browse-video], [data-e2e=detail-video], .swiper-slide",
    text: ["[data-e2e=browse-video-desc]"],
    not: "[data-e2e^=comment-]",
    folds: true,
    stamp: "[data-e2e=browser-nickname] > :last-child",
  },
  {
    name: "YouTube, a post",
    post: "ytd-backstage-post-renderer, ytd-post-renderer",
    text: ["#content-text", "#home-content-text"],
    folds: true,
    stamp: "#published-time-text",
    hosts: ["www.youtube.com"],
  },
  {
    name: "YouTube, a video in a list",
    post: "ytd-rich-item-renderer, ytd-video-renderer, ytd-compact-video-renderer, yt-lockup-view-model",
    title: ["#video-title", "h3"],
    address: [{ at: "a[href^='/watch'], a[href^='/shorts/']", attribute: "href", pattern: /^[^&]+/ }],
  },
  {
    name: "YouTube, a short",
    post: "ytd-reel-video-renderer",
    title: ["yt-shorts-video-title-view-model", "h2"],
  },
  {
    name: "YouTube, one video",
    post: "ytd-watch-flexy",
    picture: "#movie_player, #player",
    title: ["ytd-watch-metadata h1"],
    text: ["#description-inline-expander"],
    loose: "#description-inline-expander:not(ytd-watch-flexy *)",
    not: "[slot=extra-content], #secondary, ytd-comments",
    cut: "#description-inline-expander:not([is-expanded]) #expand",
    stamp: "#info-strings yt-formatted-string, ytd-watch-info-text #tooltip, ytd-watch-info-text #info",
  },
];

/** How the sites' software begins a description that it guessed, or says that it has none. */
export const GUESSED_ALT = [
  "may be an? ",
  "may be (?:art|text|pop art|anime) ",
  "image may contain",
  "no (?:photo|video) description",
  "(?:ist möglicherweise|könnte) (?:ein|eine) ",
  "keine fotobeschreibung",
  "peut être (?:un|une|de l.)",
  "aucune description de photo",
  "puede ser (?:un|una) ",
  "no hay ninguna descripción",
  "pode ser (?:um|uma) ",
  "nenhuma descrição de foto",
  "potrebbe essere un",
  "nessuna descrizione della foto",
  "kan een \\S+ zijn",
  "może być (?:zdjęciem|grafiką)",
  "mungkin gambar",
  "có thể là hình ảnh",
  "возможно, это ",
  "нет описания фото",
  "قد تكون صورة",
  "لا يتوفر وصف للصورة",
];

/** The same, in languages that put it last. */
export const GUESSED_ALT_ENDINGS = [
  "görseli olabilir",
  "の画像のようです",
  "이미지일 수 있음",
  "की फ़ोटो हो सकती है",
];

/** What a "Show more" control says, where its place and markup do not give it away. */
export const MORE = [
  "(?:(?:show|see|read|view) )?more",
  "continue reading|expand|show full (?:post|text)",
  "mehr(?: anzeigen| ansehen| lesen)?|weiterlesen",
  "(?:(?:en )?(?:voir|afficher|lire) )?(?:plus|la suite)",
  "(?:(?:ver|mostrar|leer|ler) )?(?:más|mais)",
  "(?:mostra |leggi )?(?:altro|di più|tutto)",
  "meer(?: weergeven| lezen)?",
  "(?:pokaż |zobacz |wyświetl )?więcej",
  "daha fazla(?:sını)?(?: göster| gör)?|devamı(?:nı gör)?",
  "(?:lihat )?selengkapnya|tampilkan lebih banyak",
  "xem thêm",
  "(?:показать )?(?:ещё|еще|полностью)|читать далее|(?:показати )?більше",
  "(?:عرض |قراءة )?المزيد",
  "और (?:देखें|दिखाएं|पढ़ें)",
  "さらに表示|もっと見る|続きを読む",
  "더 ?보기",
  "展开|展開|全文|(?:查看|显示|顯示)更多",
  "ดูเพิ่มเติม",
];
