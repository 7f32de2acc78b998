import torch
from flwr.app import ArrayRecord, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp
from torch.nn.functional import cross_entropy

from digits_app.task import network, partition

app = ClientApp()


def received(message):
    model = network()
    model.load_state_dict(message.content["arrays"].to_torch_state_dict())
    return model


@app.train()
def train(message, context):
    model, ((images, labels), _) = received(message), partition(context.node_config)
    optimizer = torch.optim.SGD(model.parameters(), lr=message.content["config"]["lr"])
    for batch, truth in zip(images.split(16), labels.split(16), strict=True):
        optimizer.zero_grad()
        (loss := cross_entropy(model(batch), truth)).backward()
        optimizer.step()
    metrics = MetricRecord({"train_loss": loss.item(), "num-examples": len(labels)})
    reply = RecordDict({"arrays": ArrayRecord(model.state_dict()), "metrics": metrics})
    return Message(reply, reply_to=message)


@app.evaluate()
@torch.no_grad()
def evaluate(message, context):
    _, (images, labels) = partition(context.node_config)
    scores = received(message)(images)
    metrics = {
        "eval_loss": cross_entropy(scores, labels).item(),
        "eval_acc": (scores.argmax(1) == labels).float().mean().item(),
        "num-examples": len(labels),
    }
    return Message(RecordDict({"metrics": MetricRecord(metrics)}), reply_to=message)
