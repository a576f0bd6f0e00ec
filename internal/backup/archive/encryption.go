package archive

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

const ageMagic = "age-encryption.org/"

// ParseRecipients reads age public keys. No message quotes one, since a private key may have been given by mistake.
func ParseRecipients(keys []string) ([]age.Recipient, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	for _, key := range keys {
		key = strings.TrimSpace(key)
		// A key's last 1 ends its type, which for a plugin is age1NAME.
		kind := key[:max(0, strings.LastIndex(key, "1"))]
		if plugin, isPlugins := strings.CutPrefix(kind, "age1"); isPlugins && plugin != "pq" && len(plugin) < 20 {
			return nil, fault.Usage("--recipient: that key is for the age plugin %q, and pivot runs no plugins; give a key that `age-keygen` has made", plugin)
		} else if strings.HasPrefix(key, "ssh-") {
			return nil, fault.Usage("--recipient: pivot does not encrypt for SSH keys; give a key that `age-keygen` has made")
		} else if strings.HasPrefix(key, "AGE-") {
			return nil, fault.Usage("--recipient: that is a private key; give its public key, which `age-keygen -y` prints")
		}
	}
	recipients, err := age.ParseRecipients(strings.NewReader(strings.Join(keys, "\n")))
	if err != nil {
		return nil, fault.Usage("--recipient: a key is mistyped, cut short, or no age public key (age1...); `age-keygen` makes one")
	}
	if _, err := age.Encrypt(io.Discard, recipients...); err != nil {
		return nil, fault.Usage("--recipient: %w; give keys of one kind", err)
	}
	return recipients, nil
}

// unarmored returns a file's content without any armor of age's, and whether that is encrypted.
func unarmored(in io.Reader) (_ io.Reader, isEncrypted bool) {
	const maxLeadingSpace = 1024
	buffered := bufio.NewReader(asUTF8(in))
	start, _ := buffered.Peek(maxLeadingSpace) // A shorter file gives what it has.
	if bytes.HasPrefix(bytes.TrimSpace(start), []byte(armor.Header)) {
		return armor.NewReader(buffered), true
	}
	return buffered, bytes.HasPrefix(start, []byte(ageMagic))
}

func decrypted(path string, in io.Reader, identities string) (io.Reader, error) {
	const byHand = "open it with `age --decrypt`, and give the result"
	keys, err := age.ParseIdentities(asUTF8(strings.NewReader(identities)))
	switch {
	case identities == "":
		return nil, fault.Usage("%s is encrypted; give the age key file that opens it with --identity", path)
	case err != nil && strings.Contains(identities, "AGE-PLUGIN-"):
		return nil, fault.Usage("%s is encrypted, and --identity is for an age plugin, which pivot does not run; %s", path, byHand)
	case err != nil:
		return nil, fault.Usage("%s is encrypted, and --identity is not a key file as `age-keygen` writes it; give that, or %s", path, byHand)
	}
	plain, err := age.Decrypt(in, keys...)
	if mismatch, is := errors.AsType[*age.NoIdentityMatchError](err); is && slices.Contains(mismatch.StanzaTypes, "scrypt") {
		return nil, fault.Usage("%s was encrypted with a passphrase; %s", path, byHand)
	} else if is {
		return nil, fault.Usage("%s was encrypted for another key; give the right one with --identity", path)
	} else if err != nil {
		return nil, damaged(path)
	}
	return plain, nil
}
