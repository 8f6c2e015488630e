package protobuf_test

import (
	"testing"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestCallersFindAnAPIOfAnotherRepositoryInEitherOrder(t *testing.T) {
	server := ingesttest.Files{"pay.proto": "package pay;\nservice Till { rpc Charge(A) returns (A); }\nmessage A {}\n"}.Tree()
	client := ingesttest.Files{"app.py": "import grpc\nstub = pay_pb2_grpc.TillStub(channel)\nstub.Charge(a)\n"}.Tree()
	server.Repository = "git:example.com/server"
	for _, order := range [][]ingest.Tree{{server, client}, {client, server}} {
		w := ingesttest.NewWorld(t)
		w.ImportTree(order[0])
		w.ImportTree(order[1])
		w.CitesBetween("file:app.py", "Charge", "app.py:3")
	}
}

func TestProtos(t *testing.T) { ingesttest.CheckArchives(t) }

func TestProtosFollowEdits(t *testing.T) { ingesttest.CheckEdits(t) }

func FuzzProtos(f *testing.F) { ingesttest.FuzzArchives(f) }
