"""Each worker pulls one shared weight towards its own target, so it must end at their mean."""

import tensorflow as tf

strategy = tf.distribute.MultiWorkerMirroredStrategy()
target = 10.0 * (strategy.cluster_resolver.task_id + 1)
with strategy.scope():
    weight = tf.Variable(0.0, aggregation=tf.VariableAggregation.MEAN)


def step():
    with tf.GradientTape() as tape:
        loss = (weight - target) ** 2
    gradient = tf.distribute.get_replica_context().all_reduce("MEAN", tape.gradient(loss, weight))
    weight.assign_sub(0.25 * gradient)


train = tf.function(lambda: strategy.run(step))
for _ in range(30):
    train()
print(f"weight {weight.numpy():.2f}", flush=True)
