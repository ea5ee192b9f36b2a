package engine

import (
	"os"
	"slices"

	"github.com/engine/engine/dsl"
	"github.com/engine/engine/internal/browser"
	"github.com/engine/engine/internal/secret"
)

func browserConfig(dir string, b dsl.Browser, options Options) browser.Config {
	config := browser.Config{
		Path: b.Path, Headed: b.Headed || options.Headed, ViewportWidth: b.ViewportWidth, ViewportHeight: b.ViewportHeight,
		CDP: b.CDP, Proxy: b.Proxy, AllowedOrigins: b.AllowedOrigins,
		CAFile: inProject(dir, b.CAFile), CertificateExceptions: b.CertificateExceptions,
		StateFile: inProject(dir, b.StateFile), UploadDir: inProject(dir, b.UploadDir), DownloadDir: inProject(dir, b.DownloadDir),
		SettleCap: b.SettleCap, NavigationCap: b.NavigationCap, AssertCap: b.AssertCap,
	}
	for _, site := range b.Sites {
		config.Sites = append(config.Sites, browser.Site(site))
	}
	return config
}

func readSecrets(config *dsl.Config, more []secret.Secret) []secret.Secret {
	secrets := slices.DeleteFunc(slices.Clone(more), func(s secret.Secret) bool { return config.Secrets[s.Name].Env != "" })
	for name, s := range config.Secrets {
		secrets = append(secrets, secret.Secret{Name: name, Env: s.Env, Value: os.Getenv(s.Env), Origins: s.Origins})
	}
	return secrets
}
