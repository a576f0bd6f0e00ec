package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

// Side is one control plane: etcd, an API server with RBAC, and the garbage collector.
type Side struct {
	Name, Dir string
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	Config     *rest.Config
	Typed      *kubernetes.Clientset
	Dynamic    *dynamic.DynamicClient

	binaries  string
	etcdURL   string
	apiArgs   []string
	api       *Process
	others    []*Process
	mutex     sync.Mutex
	resources map[string]resource
}

func startSide(ctx context.Context, name, dir, binaries string, more ...string) (*Side, error) {
	s := &Side{Name: name, Dir: dir, binaries: binaries, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	var ports [3]int
	for i := range ports {
		var err error
		if ports[i], err = FreePort(); err != nil {
			return s, err
		}
	}
	token := rand.Text()
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err = errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(s.path("signing.key"), signingKey, 0o600),
		os.WriteFile(s.path("tokens.csv"), []byte(token+",admin,admin,system:masters\n"), 0o600)); err != nil {
		return s, err
	}
	etcdURL, peerURL := fmt.Sprintf("http://127.0.0.1:%d", ports[0]), fmt.Sprintf("http://127.0.0.1:%d", ports[1])
	if err := s.Run("etcd", nil, filepath.Join(binaries, "etcd"), "--data-dir="+s.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL, "--listen-peer-urls="+peerURL,
		"--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL); err != nil {
		return s, err
	}
	s.etcdURL = etcdURL
	s.apiArgs = []string{
		"--etcd-servers=" + etcdURL, "--cert-dir=" + dir, fmt.Sprintf("--secure-port=%d", ports[2]),
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--token-auth-file=" + s.path("tokens.csv"), "--authorization-mode=RBAC", "--service-cluster-ip-range=127.96.0.0/16",
		"--service-account-issuer=https://lab.invalid", "--service-account-key-file=" + s.path("signing.key"),
		"--service-account-signing-key-file=" + s.path("signing.key"),
		"--feature-gates=WatchList=false", // conda-forge's etcd is too old for it.
	}
	s.apiArgs = append(s.apiArgs, more...)
	s.Config = &rest.Config{Host: fmt.Sprintf("https://127.0.0.1:%d", ports[2]), BearerToken: token, QPS: -1, WarningHandler: rest.NoWarnings{}}
	if err := s.StartAPI(ctx); err != nil {
		return s, err
	}
	return s, os.WriteFile(s.Kubeconfig, KubeconfigFor(s.Config.Host, s.Config.CAData, token), 0o600)
}

func (s *Side) path(name string) string { return filepath.Join(s.Dir, name) }

// Run starts a program that belongs to this side, and ends with it.
func (s *Side) Run(name string, env []string, program string, args ...string) error {
	process, err := Serve(s.path(name+".log"), env, program, args...)
	if err == nil {
		s.others = append(s.others, process)
	}
	return err
}

// LogTail returns the end of a program's log.
func (s *Side) LogTail(name string) string {
	log, _ := os.ReadFile(s.path(name + ".log")) // Without a log there is nothing to show.
	return string(log[max(0, len(log)-3000):])
}

// StartAPI starts the API server, and waits until it is ready.
func (s *Side) StartAPI(ctx context.Context) (err error) {
	if s.api, err = Serve(s.path("kube-apiserver.log"), nil, filepath.Join(s.binaries, "kube-apiserver"), s.apiArgs...); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func(exited <-chan struct{}) {
		select {
		case <-exited:
			cancel()
		case <-ctx.Done():
		}
	}(s.api.Exited())
	err = Poll(ctx, func() error {
		if s.Typed == nil {
			if err := s.connect(); err != nil {
				return err
			}
		}
		return s.Typed.Discovery().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
	if err != nil {
		return fmt.Errorf("the %s's API server did not start: %w\n%s", s.Name, err, s.LogTail("kube-apiserver"))
	}
	return nil
}

func (s *Side) connect() (err error) {
	if _, err := os.Stat(s.path("apiserver.key")); err != nil { // It is written after the certificate.
		return err
	}
	if s.Config.CAData, err = os.ReadFile(s.path("apiserver.crt")); err != nil {
		return err
	}
	if s.Dynamic, err = dynamic.NewForConfig(s.Config); err != nil {
		return err
	}
	s.Typed, err = kubernetes.NewForConfig(s.Config)
	return err
}

// StopAPI kills the API server. Its data stays.
func (s *Side) StopAPI() { s.api.Kill() }

// StartControllers starts the garbage collector, and any more of Kubernetes' own controllers.
// The collector notices new kinds only twice a minute, so install the CRDs first.
func (s *Side) StartControllers(more ...string) error {
	return s.Run("kube-controller-manager", nil, filepath.Join(s.binaries, "kube-controller-manager"),
		"--kubeconfig="+s.Kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400",
		"--controllers="+strings.Join(append([]string{"garbage-collector-controller"}, more...), ","))
}

// Stop ends all of the side's programs.
func (s *Side) Stop() {
	if s.api != nil && s.api.Process != nil {
		s.api.Kill()
	}
	for _, process := range s.others {
		process.Kill()
	}
}

// KubeconfigFor returns a kubeconfig with everything embedded.
func KubeconfigFor(server string, ca []byte, token string) []byte {
	encoded, _ := clientcmd.Write(clientcmdapi.Config{ // These fields always encode.
		Clusters:       map[string]*clientcmdapi.Cluster{"lab": {Server: server, CertificateAuthorityData: ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"lab": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"lab": {Cluster: "lab", AuthInfo: "lab"}},
		CurrentContext: "lab",
	})
	return encoded
}
