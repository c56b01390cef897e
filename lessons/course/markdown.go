package course

import (
	"html/template"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
)

// Markdown is prose. HTML in it shows as text.
type Markdown string

// These are CommonMark's parsers in their usual order, without the two for HTML.
var (
	blocks = dialect(
		parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(), parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())
	inline = dialect(parser.NewParagraphParser())
)

func dialect(blockParsers ...any) goldmark.Markdown {
	inOrder := func(parsers ...any) (list []util.PrioritizedValue) {
		for i, p := range parsers {
			list = append(list, util.Prioritized(p, i))
		}
		return list
	}
	return goldmark.New(goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(inOrder(blockParsers...)...),
		parser.WithInlineParsers(inOrder(parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)))
}

// HTML renders the text as paragraphs, lists and blocks of code.
func (m Markdown) HTML() (template.HTML, error) {
	var out strings.Builder
	err := blocks.Convert([]byte(m), &out)
	return template.HTML(out.String()), err
}

// Inline renders the text as one line.
func (m Markdown) Inline() (template.HTML, error) {
	var out strings.Builder
	err := inline.Convert([]byte(strings.Join(strings.Fields(string(m)), " ")), &out)
	return template.HTML(strings.TrimSuffix(strings.TrimPrefix(out.String(), "<p>"), "</p>\n")), err
}
