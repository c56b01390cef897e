package course

import (
	"html/template"
	"iter"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Markdown is prose. HTML in it shows as text.
type Markdown string

// These are CommonMark's parsers in their usual order, without the two for HTML.
var (
	blocks = dialect(
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(), parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())
	inline = dialect(parser.NewParagraphParser())
)

// tableRule matches what stands between the head of a table and its body.
var tableRule = regexp.MustCompile(`-{2,}:? ?\| ?:?-{2,}`)

func dialect(blockParsers ...any) goldmark.Markdown {
	inOrder := func(parsers ...any) (list []util.PrioritizedValue) {
		for i, p := range parsers {
			list = append(list, util.Prioritized(p, i))
		}
		return list
	}
	// The site's content security policy would block the default way to align a cell, which is a style.
	table := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return goldmark.New(goldmark.WithExtensions(table), goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(inOrder(blockParsers...)...),
		parser.WithInlineParsers(inOrder(parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)))
}

// HTML renders the text as paragraphs, lists, tables and blocks of code.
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

// nodes yields all that the text is made of.
func (m Markdown) nodes() iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(blocks.Parser().Parse(text.NewReader([]byte(m))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && !yield(node) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}
