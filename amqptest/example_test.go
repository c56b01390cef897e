package amqptest_test

import (
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/amqplay/amqplay/amqptest"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func Example() {
	b := amqptest.Start() // in a test: amqptest.New(t)
	defer b.Close()
	ch := b.Channel()

	must(ch.QueueDeclare("jobs", true, false, false, false, amqp.Table{"x-max-priority": 5}))
	check(ch.Publish("", "jobs", false, false, amqp.Publishing{Body: []byte("routine")}))
	check(ch.Publish("", "jobs", false, false, amqp.Publishing{Body: []byte("urgent"), Priority: 5}))

	fmt.Println(b.Bodies("jobs"))
	// Output: [urgent routine]
}

func ExampleBroker_URL() {
	b := amqptest.Start()
	defer b.Close()

	conn := must(amqp.Dial(b.URL()))
	defer conn.Close()

	fmt.Println(conn.Properties["product"], conn.Properties["version"])
	// Output: amqplay 4.2.5
}

func ExampleBroker_SetPolicy() {
	b := amqptest.Start()
	defer b.Close()
	ch := b.Channel()
	must(ch.QueueDeclare("jobs", true, false, false, false, nil))

	b.SetPolicy("short", "^jobs$", map[string]any{"max-length": 2})
	for _, body := range []string{"a", "b", "c"} {
		check(ch.Publish("", "jobs", false, false, amqp.Publishing{Body: []byte(body)}))
	}

	fmt.Println(b.Bodies("jobs"))
	// Output: [b c]
}

func ExampleBroker_Drop() {
	b := amqptest.Start()
	defer b.Close()
	ch := must(b.Connect("worker").Channel())
	must(ch.QueueDeclare("jobs", true, false, false, false, nil))
	check(ch.Publish("", "jobs", false, false, amqp.Publishing{Body: []byte("job")}))
	<-must(ch.Consume("jobs", "", false, false, false, false, nil)) // and never acks

	b.Drop("worker")

	again, _, err := b.Channel().Get("jobs", true)
	fmt.Println(string(again.Body), again.Redelivered, err)
	// Output: job true <nil>
}

func ExampleBroker_Restart() {
	b := amqptest.Start()
	defer b.Close()
	ch := b.Channel()
	must(ch.QueueDeclare("jobs", true, false, false, false, nil))
	check(ch.Publish("", "jobs", false, false, amqp.Publishing{Body: []byte("transient")}))
	check(ch.Publish("", "jobs", false, false, amqp.Publishing{Body: []byte("persistent"), DeliveryMode: amqp.Persistent}))

	b.Restart()

	fmt.Println(b.Bodies("jobs"))
	// Output: [persistent]
}
