"""One module for each way of reaching a model. Each is imported when it is first used, since an SDK takes seconds."""
