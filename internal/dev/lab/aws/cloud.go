package aws

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

// providerAccount is that of the providers' own keys. An account's access key is its number.
const providerAccount = "100000000000"

// cloud is moto, its accounts, and the log of what the providers have asked of it.
type cloud struct {
	moto moto

	mutex    sync.Mutex
	accounts map[string]*account
	log      Ledger
}

func startCloud(ctx context.Context, host *lab.Side, program string) (*cloud, error) {
	m, err := startMoto(ctx, host, program)
	return &cloud{moto: m, accounts: map[string]*account{providerAccount: {id: providerAccount, moto: m}}}, err
}

// open gives an account its number.
func (c *cloud) open(a *account) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	a.id, a.moto = fmt.Sprint(100000000000+len(c.accounts)), c.moto
	c.accounts[a.id] = a
}

// ledger returns an account's calls. It has those with the providers' own keys too, since they could be about any Cluster.
func (c *cloud) ledger(account string) Ledger {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.log.Where(func(call Call) bool {
		return call.account == account || call.account == providerAccount && call.IsChange()
	})
}

// proxy returns the address at which a side's provider finds the cloud. It serves until this program ends.
func (c *cloud) proxy(side *lab.Side) string {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call, err := readCall(side.Name, r)
		c.mutex.Lock()
		a, known := c.accounts[call.account]
		c.mutex.Unlock()
		if err != nil || !known {
			http.Error(w, fmt.Sprintf("the lab has no account %q (%v)", call.account, err), http.StatusForbidden)
			return
		}
		answer, err := a.serve(r, call)
		if err != nil {
			answer = reply{status: http.StatusBadGateway, body: []byte(err.Error())}
			call.Body += " the lab failed: " + err.Error()
		}
		call.Status = answer.status
		c.mutex.Lock()
		c.log = append(c.log, call)
		c.mutex.Unlock()
		maps.Copy(w.Header(), answer.header)
		w.Header().Del("Content-Length") // The body may have been mended.
		w.Header().Del("X-Amz-Crc32")
		w.WriteHeader(answer.status)
		_, _ = w.Write(answer.body) // A provider that has gone needs no answer.
	})).URL
}
