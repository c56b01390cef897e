package com.example.app;

import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.ConnectionBlockedEvent;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;

@SpringBootApplication
public class Application {
    private static final Logger log = LoggerFactory.getLogger(Application.class);
    private static final CountDownLatch running = new CountDownLatch(1);

    public static void main(String[] args) {
        var context = SpringApplication.run(Application.class, args);
        if (context.isRunning() && context.getBean(RabbitListenerEndpointRegistry.class).getListenerContainers().isEmpty()) {
            context.close(); // there is nothing to wait for
        }
    }

    /** This comes before anything else is stopped. */
    @EventListener(ContextClosedEvent.class)
    @Order(0)
    void stop() {
        running.countDown();
        // A JVM ignores a second Ctrl-C, and nothing interrupts a write that the broker does not read.
        CompletableFuture.delayedExecutor(90, TimeUnit.SECONDS).execute(() -> Runtime.getRuntime().halt(1));
    }

    static boolean isStopping() {
        return running.getCount() == 0;
    }

    /** Sleeps, unless the application stops. */
    static void pause(long seconds) throws InterruptedException {
        if (running.await(seconds, TimeUnit.SECONDS)) {
            throw new InterruptedException("the application is stopping");
        }
    }

    @EventListener
    void blocked(ConnectionBlockedEvent event) {
        log.warn("the broker blocks publishing: {}", event.getReason());
    }

    /** Connects to AMQP_URL. Spring's own "addresses" property would not decode %2F. */
    @Bean
    CachingConnectionFactory connectionFactory() throws GeneralSecurityException {
        var url = System.getenv().getOrDefault("AMQP_URL", "amqp://guest:guest@localhost:5672/");
        var client = new com.rabbitmq.client.ConnectionFactory();
        client.setAutomaticRecoveryEnabled(false); // Spring reconnects
        if (url.startsWith("amqps:")) { // or the client would trust any certificate
            client.useSslProtocol(SSLContext.getDefault());
            client.enableHostnameVerification();
        }
        try {
            client.setUri(url.replaceFirst("/$", "")); // a bare slash is the default virtual host
        } catch (URISyntaxException | IllegalArgumentException e) { // it would quote the password
            throw new IllegalArgumentException("AMQP_URL must look like amqp://user:password@host:5672/vhost");
        }
        var factory = new CachingConnectionFactory(client);
        factory.setConnectionNameStrategy(ignored -> "app");
        factory.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.CORRELATED);
        factory.setPublisherReturns(true);
        factory.setCloseTimeout(5000); // a broker that blocks publishing does not answer
        return factory;
    }

    /** Declares the topology before anything is published, and fails if the broker refuses. */
    @Bean
    @Order(0)
    ApplicationRunner declare(AmqpAdmin admin) {
        return arguments -> admin.initialize();
    }
}
