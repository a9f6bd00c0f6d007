"""A verdict's story: one page, in time order, that the app, the browser and the exports all draw."""
