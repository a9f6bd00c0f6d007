"""Two old import paths that the app still uses. Commands themselves live in the modules beside this package."""
