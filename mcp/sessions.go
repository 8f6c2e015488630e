package mcp

import (
	"crypto/rand"
	"sync"
	"time"
)

// sessions bounds how many clients there are, and expires streamable HTTP
// sessions that their clients have abandoned. The SDK's own timeout counts only
// POSTs, and so would end the session of an editor that sits idle with its stream open.
type sessions struct {
	most   int
	expiry time.Duration
	expire func(id string)

	mu    sync.Mutex
	byID  map[string]*session // nil once stopped
	loose int                 // requests under way that have no session: SSE streams, above all
	calls sync.WaitGroup
}

type session struct {
	requests int
	used     time.Time
	timer    *time.Timer
}

func newSessions(most int, expiry time.Duration, expire func(id string)) *sessions {
	return &sessions{most: most, expiry: expiry, expire: expire, byID: map[string]*session{}}
}

// admit counts a request that has no session until done is called. If there is
// no room, and no idle session to give way, done is nil.
func (s *sessions) admit() (done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.byID)+s.loose >= s.most {
		var idlest string
		for id, held := range s.byID {
			if held.requests == 0 && (idlest == "" || held.used.Before(s.byID[idlest].used)) {
				idlest = id
			}
		}
		if idlest == "" {
			return nil
		}
		s.byID[idlest].timer.Stop()
		delete(s.byID, idlest)
		go s.expire(idlest) // which waits for the session's calls
	}
	s.loose++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.loose--
	}
}

// open returns the id of a new session.
func (s *sessions) open() string {
	id := rand.Text()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID != nil {
		s.byID[id] = &session{used: time.Now(), timer: time.AfterFunc(s.expiry, func() {
			if s.forget(id) {
				s.expire(id)
			}
		})}
	}
	return id
}

// forget drops a session, unless a request for it came as its time ran out.
func (s *sessions) forget(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if held := s.byID[id]; held == nil || held.requests > 0 {
		return false
	}
	delete(s.byID, id)
	return true
}

// hold keeps a session alive until release is called, and starts its time afresh.
func (s *sessions) hold(id string) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.byID[id]
	if held == nil {
		return func() {}
	}
	held.requests++
	held.timer.Stop()
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if held.requests--; held.requests == 0 && s.byID != nil {
			held.used = time.Now()
			held.timer.Reset(s.expiry)
		}
	}
}

// call counts a tool call until answered is called.
func (s *sessions) call() (answered func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byID == nil {
		return func() {}
	}
	s.calls.Add(1)
	return s.calls.Done
}

// stop ends the expiry of sessions, and waits for the calls that were counted.
func (s *sessions) stop() {
	s.mu.Lock()
	for _, held := range s.byID {
		held.timer.Stop()
	}
	s.byID = nil
	s.mu.Unlock()
	s.calls.Wait()
}

func (s *sessions) stopped() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID == nil
}
