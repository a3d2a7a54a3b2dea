package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// samples names the files that together use every key of the configuration and of the tool rules.
// Each is also the name of the probe's command that loads it.
var samples = []string{"config.yaml", "rules.yaml"}

// mistakes loads a sample with the tree's own loader, and returns the lines of its error.
func (t tree) mistakes(path string) ([]string, error) {
	out, err := t.run(t.probe(), filepath.Base(path), path)
	if err != nil || len(out) == 0 {
		return nil, err
	}
	text := strings.ReplaceAll(string(out), filepath.Dir(path)+string(filepath.Separator), "")
	return strings.Split(strings.TrimSpace(text), "\n"), nil
}

const unknownKey = "no_such_key"

// knownKeys matches the error about unknownKey. Its group lists the keys that the loader knows in that place.
var knownKeys = regexp.MustCompile(unknownKey + `: unknown key.* one of (.*)`)

// validateSample returns an error unless a sample loads, and uses every key that the loader knows.
// It learns those keys from the errors that an unknown key causes in each of the sample's mappings.
func (t tree) validateSample(path string) error {
	if mistakes, err := t.mistakes(path); err != nil {
		return err
	} else if len(mistakes) > 0 {
		return fmt.Errorf("%s does not load:\n%s", path, strings.Join(mistakes, "\n"))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(data, &document); err != nil {
		return err
	}
	used := addUnknownKeys(&document)
	if data, err = yaml.Marshal(&document); err != nil {
		return err
	}
	spoiled := filepath.Join(t.scratch, filepath.Base(path))
	if err := os.WriteFile(spoiled, data, 0o600); err != nil {
		return err
	}
	mistakes, err := t.mistakes(spoiled)
	if err != nil {
		return err
	}
	var known []string
	for _, match := range knownKeys.FindAllStringSubmatch(strings.Join(mistakes, "\n"), -1) {
		known = append(known, strings.Split(strings.ReplaceAll(match[1], "-", "_"), ", ")...)
	}
	if len(known) == 0 {
		return fmt.Errorf("the loader of %s listed no keys; make knownKeys in deploy/compat match its error about an unknown key", path)
	}
	slices.Sort(known)
	if unused := missing(slices.Compact(known), used); len(unused) > 0 {
		return fmt.Errorf("%s does not use the keys %s; add them", path, strings.Join(unused, ", "))
	}
	return nil
}

// addUnknownKeys adds unknownKey to every mapping under n, and returns the keys that those mappings had.
func addUnknownKeys(n *yaml.Node) (keys []string) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			keys = append(keys, child.Value)
		}
		keys = append(keys, addUnknownKeys(child)...)
	}
	if n.Kind == yaml.MappingNode {
		n.Content = append(n.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: unknownKey}, &yaml.Node{Kind: yaml.ScalarNode, Value: "x"})
	}
	return keys
}
