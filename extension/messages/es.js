// Spanish, model-written. Each key is the English text; a plural has a form for each CLDR category.

export default {};
