package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Backup is what etcd held of some namespaces. Unlike a copy through the API, it keeps the objects' UIDs.
type Backup struct {
	space      Space
	namespaces []string
	values     map[string][]byte
}

type etcdPair struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value,omitempty"`
}

type etcdRange struct {
	Key      []byte `json:"key"`
	RangeEnd []byte `json:"range_end,omitempty"`
	KeysOnly bool   `json:"keys_only,omitempty"`
}

type etcdOperation struct {
	Range  *etcdRange `json:"request_range,omitempty"`
	Put    *etcdPair  `json:"request_put,omitempty"`
	Delete *etcdRange `json:"request_delete_range,omitempty"`
}

// transact sends one transaction to etcd's JSON gateway, and returns what it read.
func (s Space) transact(operations ...etcdOperation) []etcdPair {
	s.T.Helper()
	request, err := json.Marshal(map[string][]etcdOperation{"success": operations})
	Must(s.T, err)
	response, err := http.Post(s.Side.etcdURL+"/v3/kv/txn", "application/json", bytes.NewReader(request))
	Must(s.T, err)
	defer func() { _ = response.Body.Close() }()
	var answer struct {
		Error     string
		Responses []struct {
			Range struct{ Kvs []etcdPair } `json:"response_range"`
		}
	}
	Must(s.T, json.NewDecoder(response.Body).Decode(&answer))
	if response.StatusCode != http.StatusOK {
		Must(s.T, fmt.Errorf("etcd answered %s: %s", response.Status, answer.Error))
	}
	var pairs []etcdPair
	for _, one := range answer.Responses {
		pairs = append(pairs, one.Range.Kvs...)
	}
	return pairs
}

func (s Space) etcdKeys(namespaces []string) []string {
	s.T.Helper()
	var keys []string
	for _, pair := range s.transact(etcdOperation{Range: &etcdRange{Key: []byte("/registry/"), RangeEnd: []byte("/registry0"), KeysOnly: true}}) {
		parts := strings.Split(string(pair.Key), "/")
		if parts[2] != "events" && slices.Contains(namespaces, parts[len(parts)-2]) {
			keys = append(keys, string(pair.Key))
		}
	}
	return keys
}

// Backup reads the namespace, and any others, from etcd.
func (s Space) Backup(others ...string) *Backup {
	s.T.Helper()
	b := &Backup{space: s, namespaces: append(others, s.Namespace), values: map[string][]byte{}}
	var reads []etcdOperation
	for _, key := range s.etcdKeys(b.namespaces) {
		reads = append(reads, etcdOperation{Range: &etcdRange{Key: []byte(key)}})
	}
	for _, pair := range s.transact(reads...) {
		b.values[string(pair.Key)] = pair.Value
	}
	return b
}

// Restore puts the namespaces back as they were, in one etcd transaction that bypasses finalizers and webhooks.
func (b *Backup) Restore() {
	b.space.T.Helper()
	var writes []etcdOperation
	for _, key := range b.space.etcdKeys(b.namespaces) {
		if b.values[key] == nil {
			writes = append(writes, etcdOperation{Delete: &etcdRange{Key: []byte(key)}})
		}
	}
	for key, value := range b.values {
		writes = append(writes, etcdOperation{Put: &etcdPair{Key: []byte(key), Value: value}})
	}
	b.space.transact(writes...)
}

// Wipe empties the namespace, and any others, in the same way.
func (s Space) Wipe(others ...string) {
	s.T.Helper()
	(&Backup{space: s, namespaces: append(others, s.Namespace)}).Restore()
}
