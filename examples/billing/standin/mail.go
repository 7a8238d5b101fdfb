package standin

import (
	"io"
	"net"
	"net/mail"
	"net/textproto"
)

// Message is a mail that has arrived.
type Message struct{ To, Subject, Body string }

// ServeMail speaks just enough SMTP for net/smtp, until l is closed. It calls deliver before it accepts a mail.
func ServeMail(l net.Listener, deliver func(Message)) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		go converse(textproto.NewConn(conn), deliver)
	}
}

func converse(c *textproto.Conn, deliver func(Message)) {
	defer func() { _ = c.Close() }()
	for reply := "220 ready"; c.PrintfLine("%s", reply) == nil; {
		line, err := c.ReadLine()
		switch {
		case err != nil:
			return
		case line == "QUIT":
			reply = "221 bye"
		case line == "DATA":
			reply = receive(c, deliver)
		default:
			reply = "250 ok"
		}
	}
}

func receive(c *textproto.Conn, deliver func(Message)) (reply string) {
	_ = c.PrintfLine("354 go on") // If the connection is lost, the next read fails.
	message, err := mail.ReadMessage(c.DotReader())
	if err != nil {
		return "554 not a mail"
	}
	body, err := io.ReadAll(message.Body)
	if err != nil {
		return "554 not a mail"
	}
	deliver(Message{message.Header.Get("To"), message.Header.Get("Subject"), string(body)})
	return "250 ok"
}
