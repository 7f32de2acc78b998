"""Each worker pulls one shared weight towards its own target, so it must end at their mean."""

import mxnet as mx  # In the scheduler and the server, this import runs their loops and exits.

store = mx.kv.create("dist_sync")
target = 10.0 * (store.rank + 1)
weight = mx.nd.zeros(1)
store.init(0, weight)
store.set_optimizer(mx.optimizer.SGD(learning_rate=0.25, rescale_grad=1 / store.num_workers))
for _ in range(30):
    store.push(0, 2 * (weight - target))
    store.pull(0, out=weight)
print(f"weight {weight.asscalar():.2f}", flush=True)
