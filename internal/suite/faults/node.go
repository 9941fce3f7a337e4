package faults

import (
	"net/http"
	"time"

	"seckill/internal/rig"
	"seckill/internal/suite/shoptest"
)

var nodeFaults = []Fault{
	{"node killed between script and publish", 0, selling, killAt(beforePublish)},
	{"node killed between publish and answer", 0, selling, killAt(afterPublish)},
	{"writer killed before its commit", 0, selling, killAt(beforeCommit)},
	{"writer killed between commit and acknowledgement", 0, selling, killAt(afterCommit)},
	{"scheduler killed while moving the fence", 0, selling, killAt(movingFence)},
	{"scheduler killed half-way through stocking", 0, selling, killAt(halfStocked)},
	{"node frozen between script and publish", 0, selling, freezeAt(beforePublish)},
	{"writer frozen before its commit", 0, selling, freezeAt(beforeCommit)},
	{"scheduler frozen half-way through stocking", 0, selling, freezeAt(halfStocked)},
	{"nodes restarted in turn", 0, selling, func(s *Scene) func() {
		for _, node := range s.Nodes {
			node.Stop()
			s.sellsMore()
			node.Restart()
		}
		return nothing
	}},
}

// A step sets a trap that stops a node at one point of its work.
type step func(*Scene, *shoptest.Node) *rig.Trap

func beforePublish(s *Scene, node *shoptest.Node) *rig.Trap {
	return node.Relays.NATS.HoldRequest("PUB " + s.subject() + " ")
}

func afterPublish(s *Scene, node *shoptest.Node) *rig.Trap {
	return node.Relays.NATS.HoldReply("PUB " + s.subject() + " ")
}

func beforeCommit(_ *Scene, node *shoptest.Node) *rig.Trap {
	return node.Relays.MySQL.HoldRequest("INSERT INTO seckill_order", "COMMIT")
}

func afterCommit(_ *Scene, node *shoptest.Node) *rig.Trap {
	return node.Relays.MySQL.HoldReply("INSERT INTO seckill_order", "COMMIT")
}

func movingFence(s *Scene, node *shoptest.Node) *rig.Trap {
	return s.rebuildInto(node, node.Relays.NATS.HoldReply("PUB seckill."+s.Namespace()+".fences."))
}

// halfStocked is when the new generation is in Redis, and its tokens and buyers are not.
func halfStocked(s *Scene, node *shoptest.Node) *rig.Trap {
	return s.rebuildInto(node, node.Relays.Redis.HoldReply("\r\nbegin\r\n"))
}

// rebuildInto has a node start a rebuild, which will run into the trap.
func (s *Scene) rebuildInto(node *shoptest.Node, trap *rig.Trap) *rig.Trap {
	shop, request := s.On(node), shoptest.AsAdmin(http.MethodPost, s.Sale.Path("/rebuild"), "")
	go func() {
		// Just after another fault the node may not have found a store again. Once trapped, it may never answer.
		for tick := time.Tick(100 * time.Millisecond); !trap.Sprung(); <-tick {
			if answer, err := shop.Try(request); err != nil || answer.Status != http.StatusServiceUnavailable {
				return
			}
		}
	}()
	return trap
}

// catch stops one of the nodes at a step.
func (s *Scene) catch(at step) (*shoptest.Node, *rig.Trap) {
	node := s.anyNode()
	trap := at(s, node)
	trap.Wait()
	return node, trap
}

func killAt(at step) func(*Scene) func() {
	return func(s *Scene) func() {
		node, trap := s.catch(at)
		node.Kill()
		trap.Drop()
		return node.Restart
	}
}

// freezeAt delivers what the node was sending only once it has resumed.
func freezeAt(at step) func(*Scene) func() {
	return func(s *Scene) func() {
		node, trap := s.catch(at)
		node.Freeze()
		return func() {
			node.Resume()
			trap.Release()
		}
	}
}

func loseAt(at step) func(*Scene) func() {
	return func(s *Scene) func() {
		_, trap := s.catch(at)
		trap.Drop()
		return nothing
	}
}
