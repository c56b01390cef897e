package com.example.app;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessagePostProcessor;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.stereotype.Component;

/** Publishes, and waits until the broker has taken responsibility for each message. */
@Component
class Sender {
    private static final Logger log = LoggerFactory.getLogger(Sender.class);

    private final RabbitTemplate template;

    Sender(ConnectionFactory connections) {
        template = new RabbitTemplate(connections);
        // The broker slows a connection that publishes too fast, so publishing has its own.
        template.setUsePublisherConnection(true);
        template.setMandatory(true);
        template.setReturnsCallback(returned -> { }); // publish reads it from the CorrelationData
    }

    /** The only user_id that the broker accepts. */
    String user() {
        return template.getConnectionFactory().getUsername();
    }

    /** Only logs a message that the broker did not take. */
    void send(String exchange, String key, byte[] body, MessagePostProcessor properties) throws InterruptedException {
        var refusal = publish(exchange, key, body, properties);
        if (refusal != null) { // retry or store it here if it must not be lost
            log.warn("exchange '{}', key '{}': not taken: {}", exchange, key, refusal);
        }
    }

    /** Publishes a copy of a delivery, with its x-death header, to a queue. */
    void move(Message delivery, String queue) throws InterruptedException {
        var properties = delivery.getMessageProperties();
        properties.setDeliveryMode(properties.getReceivedDeliveryMode());
        properties.setRetryCount(0); // or Spring would add a header
        // The broker would act on these again.
        properties.setExpiration(null);
        properties.getHeaders().remove("CC");
        insist(queue, /* mandatory */ true, delivery.getBody(), ignored -> delivery);
    }

    /** Answers a request, if it asks for an answer. Whoever asked may have gone. */
    void reply(Message request, byte[] answer) throws InterruptedException {
        var asked = request.getMessageProperties();
        if (asked.getReplyTo() == null) {
            return;
        }
        insist(asked.getReplyTo(), /* mandatory */ false, answer, message -> {
            message.getMessageProperties().setCorrelationId(asked.getCorrelationId());
            message.getMessageProperties().setContentType(null);
            message.getMessageProperties().setDeliveryMode(null);
            return message;
        });
    }

    /**
     * Publishes to a queue until the broker takes the message, while the delivery behind it
     * stays unacked. A requeue would bring that straight back, and use up its delivery limit.
     */
    private void insist(String queue, boolean mandatory, byte[] body, MessagePostProcessor properties) throws InterruptedException {
        for (long delay = 1; ; delay = Math.min(2 * delay, 30)) {
            String refusal;
            try {
                refusal = publish("", queue, body, properties);
            } catch (AmqpException e) { // the template connects again
                refusal = e.toString();
            }
            if (refusal == null || !mandatory && refusal.equals("NO_ROUTE")) {
                return;
            }
            log.warn("queue '{}': not taken: {}; trying again in {} s", queue, refusal, delay);
            Application.pause(delay);
        }
    }

    /** Returns why the broker did not take the message, or null. */
    private String publish(String exchange, String key, byte[] body, MessagePostProcessor properties) throws InterruptedException {
        var correlation = new CorrelationData();
        template.convertAndSend(exchange, key, body, properties, correlation);
        try {
            var confirm = correlation.getFuture().get(30, TimeUnit.SECONDS);
            if (correlation.getReturned() != null) { // an unroutable message is confirmed too
                return correlation.getReturned().getReplyText();
            }
            return confirm.isAck() ? null : "nack (" + confirm.getReason() + ")";
        } catch (ExecutionException | TimeoutException e) {
            throw new AmqpException("no confirm came", e);
        }
    }
}
