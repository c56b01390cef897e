package com.example.app;

import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;

@SpringBootApplication
public class Application {
    public static void main(String[] args) {
        var context = SpringApplication.run(Application.class, args);
        if (context.isRunning() && context.getBean(RabbitListenerEndpointRegistry.class).getListenerContainers().isEmpty()) {
            context.close(); // there is nothing to wait for
        }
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
        return factory;
    }

    /** Declares the topology before anything is published, and fails if the broker refuses. */
    @Bean
    @Order(0)
    ApplicationRunner declare(AmqpAdmin admin) {
        return arguments -> admin.initialize();
    }
}
