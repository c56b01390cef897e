    /** What every listener's containers have in common. */
    private static SimpleRabbitListenerContainerFactory containers(ConnectionFactory connections, Map<String, Object> arguments) {
        var factory = new SimpleRabbitListenerContainerFactory();
        factory.setConnectionFactory(connections);
        factory.setContainerCustomizer(container -> {
            container.setConsumerArguments(arguments);
            container.setShutdownTimeout(60_000); // for the delivery in hand on Ctrl-C; by default it has 5 s
        });
        factory.setMessageConverter(new SimpleMessageConverter() {
            @Override
            public Object fromMessage(Message message) {
                return message.getBody(); // whatever its content type claims
            }
        });
        // Spring's own handler discards a message after certain exceptions.
        factory.setErrorHandler(e -> log.error("a delivery is left unacked", e));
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

    /** A map that forgets all but its latest 100,000 keys. */
    private static <V> Map<List<String>, V> latest() {
        return Collections.synchronizedMap(new LinkedHashMap<List<String>, V>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<List<String>, V> eldest) {
                return size() > 100_000;
            }
        });
    }

    /** It serves the scenario's made-up failures. */
    private final Map<List<String>, Long> attempts = latest();

    /** How often a queue has delivered this message here, from 1. */
    private long countAttempt(String queue, Message message) {
        var key = Arrays.asList(queue, message.getMessageProperties().getMessageId(), DigestUtils.md5DigestAsHex(message.getBody()));
        return attempts.merge(key, 1L, Long::sum);
    }

    /** In production, store each id in the same transaction as the result of the work. */
    private final Map<List<String>, Boolean> finished = latest();

    /** Whether the consumer has finished a message with this id. */
    private boolean isDuplicate(Message message) {
        var properties = message.getMessageProperties();
        return properties.getMessageId() != null && finished.containsKey(List.of(properties.getConsumerTag(), properties.getMessageId()));
    }

    /** Records that the consumer has finished a message. */
    private void remember(Message message) {
        var properties = message.getMessageProperties();
        finished.put(Arrays.asList(properties.getConsumerTag(), properties.getMessageId()), true);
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
