package com.example.app;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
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

    /** Publishes a copy of a delivery, with its x-death header, to a queue. If that fails, the delivery is requeued. */
    void move(Message delivery, String queue) {
        var properties = delivery.getMessageProperties();
        properties.setDeliveryMode(properties.getReceivedDeliveryMode());
        properties.setRetryCount(0); // or Spring would add a header
        String refusal;
        try {
            refusal = publish("", queue, delivery.getBody(), ignored -> delivery);
        } catch (AmqpException | InterruptedException e) {
            throw requeue(e);
        }
        if (refusal != null) {
            throw new ImmediateRequeueAmqpException("the copy was not taken: " + refusal);
        }
    }

    /** Answers a request, if it asks for an answer. */
    void reply(Message request, byte[] answer) {
        var asked = request.getMessageProperties();
        if (asked.getReplyTo() == null) {
            return;
        }
        try {
            send("", asked.getReplyTo(), answer, message -> {
                message.getMessageProperties().setCorrelationId(asked.getCorrelationId());
                message.getMessageProperties().setContentType(null);
                message.getMessageProperties().setDeliveryMode(null);
                return message;
            });
        } catch (AmqpException | InterruptedException e) {
            throw requeue(e);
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

    private static AmqpException requeue(Exception cause) {
        if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return new ImmediateRequeueAmqpException(cause);
    }
}
