    /** What every listener's containers have in common. */
    private static SimpleRabbitListenerContainerFactory containers(ConnectionFactory connections) {
        var factory = new SimpleRabbitListenerContainerFactory();
        factory.setConnectionFactory(connections);
        factory.setMessageConverter(new SimpleMessageConverter() {
            @Override
            public Object fromMessage(Message message) {
                return message.getBody(); // whatever its content type claims
            }
        });
        return factory;
    }

    /** The entries of the x-death header, newest first. */
    private static Stream<Map<?, ?>> xDeath(Message message) {
        Object header = message.getMessageProperties().getHeader("x-death");
        return header instanceof List<?> list ? list.stream().filter(Map.class::isInstance).map(entry -> (Map<?, ?>) entry) : Stream.empty();
    }

    /** How often a message has been dead-lettered from a queue. */
    private static long deaths(Message message, String queue) {
        return xDeath(message).filter(entry -> queue.equals(entry.get("queue")))
                .mapToLong(entry -> entry.get("count") instanceof Number count ? count.longValue() : 0).sum();
    }

    /** Whether a message was last dead-lettered from a queue. */
    private static boolean diedIn(Message message, String queue) {
        return xDeath(message).limit(1).anyMatch(entry -> queue.equals(entry.get("queue")));
    }

    /** In memory, and it only grows. It serves the scenario's made-up failures. */
    private final Map<List<?>, Long> attempts = new ConcurrentHashMap<>();

    /** How often a queue has delivered this message here, from 1. */
    private long countAttempt(String queue, Message message) {
        var key = Arrays.asList(queue, message.getMessageProperties().getMessageId(), ByteBuffer.wrap(message.getBody()));
        return attempts.merge(key, 1L, Long::sum);
    }

    /** In memory, and it only grows. In production, store each id in the same transaction as the result of the work. */
    private final Set<List<String>> finished = ConcurrentHashMap.newKeySet();

    /** Whether the consumer has finished a message with this id. */
    private boolean isDuplicate(Message message) {
        var properties = message.getMessageProperties();
        return properties.getMessageId() != null && finished.contains(List.of(properties.getConsumerTag(), properties.getMessageId()));
    }

    /** Records that the consumer has finished a message. */
    private void remember(Message message) {
        var properties = message.getMessageProperties();
        finished.add(Arrays.asList(properties.getConsumerTag(), properties.getMessageId()));
    }

    /** A thread for each publisher. */
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** Runs publishers side by side. The first to fail stops the application. */
    private void together(List<Callable<Void>> publishers) throws InterruptedException, ExecutionException {
        var results = new ExecutorCompletionService<Void>(threads);
        publishers.forEach(results::submit);
        try {
            for (int i = 0; i < publishers.size(); i++) {
                results.take().get();
            }
        } catch (ExecutionException e) {
            if (!threads.isShutdown()) {
                throw e;
            }
        } finally {
            threads.shutdownNow();
        }
    }
