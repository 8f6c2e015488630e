package gateway

import (
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway/internal/skills"
	"github.com/sextant/sextant/mcp/gateway/internal/window"
)

// skillBudget is larger than other answers', because half of some instructions is worse than none.
const skillBudget = 20_000

func (a *asking) listSkills() (string, error) {
	found, err := skills.Find(a.config.SkillDirs)
	if err != nil {
		a.note("%s", md.Brief(err.Error(), 400))
	}
	p := &assemble.Page{Head: []string{"# " + md.Count(len(found), "skill")}}
	for _, s := range found {
		p.Add(assemble.Item{Text: "- " + md.Code(s.Name) + a.brief(s.Description), Kind: "skill"})
	}
	return a.pack(p)
}

func (a *asking) readSkill() (string, error) {
	found, err := skills.Find(a.config.SkillDirs)
	var names []string
	for _, s := range found {
		if names = append(names, s.Name); strings.EqualFold(s.Name, strings.TrimSpace(a.args.Name)) {
			// Its path is shown, since a skill refers to the files beside it.
			return window.Show(a.tokenizer, md.Code(s.Path), s.Text, a.window(skillBudget))
		}
	}
	advice := "list_skills lists them"
	if err != nil {
		advice += ". Some could not be read: " + md.Brief(err.Error(), 400)
	}
	return "", notFound("skill", a.args.Name, names, advice)
}
