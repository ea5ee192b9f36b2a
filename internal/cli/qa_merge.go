package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/engine/engine/report"
)

// mergeShards joins the JSON reports in some files.
func mergeShards(cmd *cobra.Command, files []string) (*report.Suite, error) {
	var misplaced error
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "merge" && flag.Name != "junit" && flag.Name != "html" {
			misplaced = fmt.Errorf("--merge runs nothing, so give --%s to the shards instead", flag.Name)
		}
	})
	if misplaced != nil {
		return nil, misplaced
	}
	if len(files) == 0 {
		return nil, errors.New("name the shards' reports, as in `engine qa --merge shard-1.json shard-2.json`")
	}
	shards := make([]*report.Suite, len(files))
	for i, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content) // PowerShell redirects as UTF-16
		if err == nil {
			err = json.Unmarshal(content, &shards[i])
		}
		if err == nil && (shards[i] == nil || shards[i].Shard == nil) {
			err = errors.New("it names no shard")
		}
		if err != nil {
			return nil, fmt.Errorf("%s is not a shard's report (%w); make it with `engine qa --shard I/N --json`", file, err)
		}
	}
	return report.Merge(shards...)
}
