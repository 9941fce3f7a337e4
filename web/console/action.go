package console

import (
	"cmp"
	"net/http"

	"seckill/internal/auth"
	"seckill/internal/problem"
)

// An action is a button. It leads to a page that says what will happen, and asks for what is needed.
type action[Subject any] struct {
	// Name is the last part of its path, and of the ids of its phrases.
	Name string
	// A Direct action is easily undone, so its button does not ask. A Final one cannot be undone.
	// A Rare one is kept out of the way.
	Direct, Final, Rare bool

	power auth.Power
	// offered only spares the admin a button that would be refused. Nil is always.
	offered func(Subject) bool
	fields  []field
	// state, if set, must be the same when the form comes back as when it was shown. It is for
	// an action that is not safe to send twice.
	state func(Subject) string
	run   func(*visit, Subject, *form) error
	// leadsTo is where the admin goes afterwards, if not to the subject.
	leadsTo string
}

// actions are all that can be done to one kind of subject.
type actions[Subject any] struct {
	find  func(*visit) (Subject, error)
	path  func(Subject) string
	facts func(*visit, Subject) []fact
	list  []action[Subject]
}

// A fact tells the admin what they are about to act on. Its label is the id of a phrase.
type fact struct{ Label, Value string }

type button struct {
	Name, Path    string
	Direct, Final bool
}

type buttons struct{ Usual, Rare []button }

func (all actions[Subject]) buttons(v *visit, subject Subject) (shown buttons) {
	for _, a := range all.list {
		if v.Key.Require(a.power) != nil || a.offered != nil && !a.offered(subject) {
			continue
		}
		row := &shown.Usual
		if a.Rare {
			row = &shown.Rare
		}
		*row = append(*row, button{a.Name, root + all.path(subject) + "/" + a.Name, a.Direct, a.Final})
	}
	return shown
}

func (all actions[Subject]) mount(c *console, route string) {
	for _, a := range all.list {
		c.form(route+"/"+a.Name, a.power, func(v *visit) error { return all.serve(c, v, a) })
	}
}

var errOvertaken = problem.New(problem.NotEditable, "this has changed since the form was opened: check the figures, and send it again if you still mean to")

func (all actions[Subject]) serve(c *console, v *visit, a action[Subject]) error {
	subject, err := all.find(v)
	if err != nil {
		return err
	}
	f, state, status := newForm(), "", http.StatusOK
	for _, field := range a.fields {
		field.Value = v.typed(field.Name)
		f.Fields = append(f.Fields, &field)
	}
	if a.state != nil {
		state = a.state(subject)
	}
	if v.posted() {
		if err = errOvertaken; v.typed("state") == state {
			err = a.run(v, subject, f)
		}
		if err == nil {
			return v.goTo(cmp.Or(a.leadsTo, all.path(subject)) + "?done=" + a.Name)
		}
		status = c.refuse(v, f, err)
	}
	return show(v, status, "ask", struct {
		*form
		Name, State, Back string
		Final             bool
		Facts             []fact
	}{f, a.Name, state, root + all.path(subject), a.Final, all.facts(v, subject)})
}

// only drops a result that the next page reads anew.
func only[Result any](_ Result, err error) error { return err }
