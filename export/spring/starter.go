package spring

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/amqplay/amqplay/export/code"
	"github.com/amqplay/amqplay/export/design"
	"github.com/amqplay/amqplay/sim/scenario"
)

var (
	//go:embed project/pom.xml
	pom string
	//go:embed project/Application.java
	application string
	//go:embed project/application.properties
	properties string
	//go:embed project/Sender.java
	sender string
	// members has a blank line between its fields and methods. A class gets those that it uses.
	//go:embed project/members.java
	members string
)

const sources = "src/main/java/com/example/app/"

// Starter returns a Spring Boot project that declares a design's topology and runs its clients.
func Starter(d *design.Design) []code.File {
	names, queueBeans := map[string]code.Names{}, map[string]string{}
	var beans []code.Code
	for i := range d.Declarations {
		s := &d.Declarations[i]
		node := s.Defines()
		if names[node.Kind] == nil {
			names[node.Kind] = code.Names{}
		}
		name := names[node.Kind].New(node.Name).Camel(node.Kind)
		beans = append(beans, declarable(s, name))
		if s.Op == scenario.QueueDeclare {
			queueBeans[s.Queue] = name
		}
	}
	files := []code.File{class("Topology", "", lines("/** Spring declares these whenever it connects. Doing so again changes nothing. */", configuration), beans)}
	if len(d.Consumers) > 0 {
		files = append(files, listeners(d.Consumers, queueBeans))
	}
	if len(d.Publishers) > 0 {
		files = append(files, publishers(d.Publishers))
	}
	if d.Publishes() {
		files = append(files, code.File{Name: sources + "Sender.java", Content: sender})
	}
	artifact := strings.Join(append(code.NameOf(d.Title), "app"), "-")
	return append(files,
		code.File{Name: sources + "Application.java", Content: application},
		code.File{Name: "src/main/resources/application.properties", Content: properties},
		code.File{Name: "pom.xml", Content: strings.Replace(pom, "{artifact}", artifact, 1)})
}

const configuration = "@Configuration(proxyBeanMethods = false)"

func withSender(class string) code.Code {
	return code.Join(lines("private final Sender sender;", ""), block(class+"(Sender sender)", lines("this.sender = sender;")))
}

func listeners(consumers []*design.Consumer, queueBeans map[string]string) code.File {
	body := []code.Code{
		lines("private static final Logger log = LoggerFactory.getLogger(Listeners.class);"),
		withSender("Listeners").If(slices.ContainsFunc(consumers, (*design.Consumer).Publishes)),
	}
	for _, c := range consumers {
		body = append(body, listener(c, queueBeans[c.Queue]), work(c))
	}
	return class("Listeners", "", lines("/** Each listener settles its deliveries itself. One that throws leaves its delivery unacked. */", configuration), body)
}

func publishers(list []*design.Publisher) code.File {
	var tasks code.Code
	var methods []code.Code
	for i, p := range list {
		name, body := p.Name.Camel("send"), lines("// Publishes as \""+comment(p.Client)+"\" does in the scenario. YOUR MESSAGES GO HERE.")
		for i := range p.Sends {
			s := &p.Sends[i]
			body = append(body, lines(sleep(s.AfterMs)).If(s.AfterMs > 0)...)
			body = append(body, loop(&s.Step, message(&s.Step, "sender.send", "sender.user()"))...)
		}
		tasks = append(tasks, code.Line{Text: "this::" + name + code.When(i < len(list)-1, ",")})
		methods = append(methods, block("private Void "+name+"() throws InterruptedException", body, lines("return null;").If(!p.Endless())))
	}
	run := code.Join(lines("@Override"), block("public void run(ApplicationArguments arguments) throws Exception",
		lines("together(List.of("), tasks.Wrap("", "));").Indent(margin+margin)))
	stop := code.Join(lines("@EventListener(ContextClosedEvent.class)"), block("void stop()", lines("threads.shutdownNow();")))
	return class("Publishers", " implements ApplicationRunner", lines("/** Publishes once the listeners have started. */", "@Component"),
		slices.Concat([]code.Code{withSender("Publishers"), run}, methods, []code.Code{stop}))
}

// class writes a source file, with the helpers and imports that its members need.
func class(name, implements string, head code.Code, body []code.Code) code.File {
	source := code.Paragraphs(body...).Indent(margin).String()
	library := code.Library{Parts: strings.Split(strings.TrimRight(members, "\n"), "\n\n"), Declares: `private [^(=]*?(\w+)(?:\(| =)`, Comment: "//"}
	for _, part := range library.Needed(source) {
		source += "\n" + part + "\n"
	}
	source = head.String() + "class " + name + implements + " {\n" + source + "}\n"
	return code.File{Name: sources + name + ".java", Content: "package com.example.app;\n\n" + Imports(source).String() + "\n" + source}
}
