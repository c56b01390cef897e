log = logging.getLogger("app")


stopping = threading.Event()


def main():
    """Runs until Ctrl-C. From here on, nothing depends on the scenario."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    logging.getLogger("pika").setLevel(logging.WARNING)
    on_signals(stop)
    run()


def on_signals(handler):
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def stop(*_):
    stopping.set()
    on_signals(signal.SIG_DFL)  # a second Ctrl-C ends it at once


def parameters():
    try:
        return pika.URLParameters(os.environ.get("AMQP_URL") or "amqp://guest:guest@localhost:5672/")
    except ValueError:  # it could quote the password
        raise SystemExit("AMQP_URL must look like amqp://user:password@host:5672/vhost") from None


def connect(name):
    """Connects to AMQP_URL, under a name that the management UI shows."""
    settings = parameters()
    settings.client_properties = {"connection_name": name}
    settings.blocked_connection_timeout = 30
    # Each consumer's prefetch bounds its backlog, so pika need not.
    return pika.Connection(settings, work_queue_maxsize=0)


class Group:
    """Runs clients side by side. The first to fail stops the others."""

    def __init__(self):
        self.threads = []
        self.channels = []
        self.failure = None

    def fail(self, error):
        if not stopping.is_set():
            self.failure = error
            stopping.set()

    def guard(self, task, *args):
        try:
            task(*args)
        except Exception as error:
            self.fail(error)

    def start(self, task, *args):
        self.threads.append(threading.Thread(target=self.guard, args=(task, *args)))
        self.threads[-1].start()

    def consume(self, connection, handle, queue, prefetch_count, auto_ack=False, **options):
        """Subscribes on a channel of its own, whose thread calls handle."""

        def callback(*delivery):
            # On Ctrl-C the delivery in hand is finished, and the broker takes back the unacked rest.
            if auto_ack or not stopping.is_set():
                self.guard(handle, *delivery)

        channel = connection.channel()
        channel.add_on_cancel_callback(lambda _: self.fail(RuntimeError(f"the broker cancelled the consumer of {queue!r}")))
        channel.basic_qos(prefetch_count=prefetch_count)
        channel.basic_consume(queue, callback, auto_ack=auto_ack, **options)
        self.channels.append(channel)

    def wait(self):
        """Raises the first failure, once every client has ended."""
        while not stopping.is_set() and (self.channels or any(t.is_alive() for t in self.threads)):
            if any(channel.is_closed for channel in self.channels):
                self.fail(RuntimeError("a consumer lost its channel; pika has logged why"))
            time.sleep(0.1)
        for thread in self.threads:
            thread.join()
        for channel in self.channels:
            if channel.is_open:
                channel.close(timeout=None)  # by default pika gives the delivery in hand only 10 seconds
        if self.failure:
            raise self.failure


class NotTaken(Exception):
    """The broker nacked or returned a message."""


class Publisher:
    """Sends one message at a time, so that a confirm or a return belongs to the last one."""

    def __init__(self, connection):
        self.lock = threading.Lock()
        self.answers = SimpleQueue()
        self.channel = connection.channel()
        self.channel.add_on_return_callback(lambda _channel, method, *_: self.answers.put(method))
        self.channel.confirm_delivery(lambda frame: self.answers.put(frame.method))

    def publish(self, exchange, routing_key, body, properties=None, mandatory=False):
        """Returns once the broker has taken responsibility for the message."""
        with self.lock:
            self.channel.basic_publish(exchange, routing_key, body, properties, mandatory)
            answer = self.answer()
            if isinstance(answer, pika.spec.Basic.Return):
                self.answer()  # an unroutable message is confirmed too
                raise NotTaken(answer.reply_text)
            if isinstance(answer, pika.spec.Basic.Nack):
                raise NotTaken("nack")

    def answer(self):
        for waited in range(30):
            with contextlib.suppress(Empty):
                return self.answers.get(timeout=1)
            if stopping.is_set() and waited >= 5:
                raise InterruptedError
            if self.channel.is_closed:
                raise RuntimeError("the publisher lost its channel; pika has logged why")
        raise TimeoutError("no confirm came in 30 seconds")

    def send(self, exchange, routing_key, **message):
        """Publishes, and only logs a message that the broker did not take."""
        if stopping.is_set():
            raise InterruptedError
        try:
            self.publish(exchange, routing_key, **message)
        except NotTaken as error:
            # Retry or store it here if it must not be lost.
            log.warning("exchange %r, key %r: not taken: %s", exchange, routing_key, error)

    def insist(self, queue, body, properties, mandatory):
        """Publishes to a queue until the broker takes the message."""
        # The delivery behind it stays unacked. A requeue would bring that straight back, and use up its delivery limit.
        delay = 1
        while True:
            try:
                return self.publish("", queue, body, properties, mandatory)
            except NotTaken as error:
                log.warning("queue %r: not taken: %s; trying again in %d s", queue, error, delay)
                if stopping.wait(delay):
                    raise
            delay = min(2 * delay, 30)


def move(publisher, properties, body, queue):
    """Publishes a copy of a delivery, with its x-death header, to a queue."""
    # The broker would act on these again.
    properties.expiration = properties.user_id = None
    (properties.headers or {}).pop("CC", None)
    publisher.insist(queue, body, properties, mandatory=True)


def reply(publisher, request, answer):
    """Answers a request, if it asks for an answer. Whoever asked may have gone."""
    if request.reply_to:
        publisher.insist(request.reply_to, answer, pika.BasicProperties(correlation_id=request.correlation_id), mandatory=False)


def x_death(properties):
    """Returns the entries of the x-death header, newest first."""
    entries = (properties.headers or {}).get("x-death")
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def deaths(properties, queue):
    """Counts how often a message has been dead-lettered from a queue."""
    return sum(entry.get("count", 0) for entry in x_death(properties) if entry.get("queue") == queue)


def died_in(properties, queue):
    """Tells whether a message was last dead-lettered from a queue."""
    return any(entry.get("queue") == queue for entry in x_death(properties)[:1])


# It serves the scenario's made-up failures, and forgets all but the latest messages.
@functools.lru_cache(maxsize=100_000)
def attempts(queue, message_id, digest):
    return itertools.count(1)


def count_attempt(queue, properties, body):
    """Returns how often a queue has delivered this message here, from 1."""
    return next(attempts(queue, properties.message_id, hashlib.sha256(body).digest()))


# It has only the latest ids. In production, store each in the same transaction
# as the result of the work.
@functools.lru_cache(maxsize=100_000)
def progress(consumer_tag, message_id):
    return {"finished": False}


def is_duplicate(method, properties):
    """Tells whether the consumer has finished a message with this id."""
    return bool(properties.message_id) and progress(method.consumer_tag, properties.message_id)["finished"]


def remember(method, properties):
    progress(method.consumer_tag, properties.message_id)["finished"] = True
