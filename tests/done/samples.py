"""The same small suite of tests in each language, by path."""

PYTHON, SCRIPT, GO = "tests/test_cart.py", "src/cart.test.ts", "cart/cart_test.go"
RUST, JAVA = "src/cart.rs", "src/test/java/CartTest.java"
SUITES = {
    PYTHON: """import pytest

def test_total():
    cart = Cart([2, 3])
    assert cart.total() == 5
    assert cart.currency == "EUR"

def test_refund_twice():
    with pytest.raises(AlreadyRefunded, match="twice"):
        refund_order(paid_order(), times=2)

@pytest.mark.parametrize("net, gross", [
    (10, 12),
    (0, 0),
    (-5, -6),
])
def test_vat(net, gross):
    assert with_vat(net) == pytest.approx(gross, abs=0.01)
""",
    SCRIPT: """describe('cart', () => {
  it('totals', () => {
    const cart = new Cart([2, 3]);
    expect(cart.total()).toBe(5);
    expect(cart.summary()).toEqual({ count: 2, currency: 'EUR', empty: false });
  });

  it('refuses a second refund', async () => {
    await expect(refundOrder(paidOrder(), 2)).rejects.toThrow('twice');
  });

  it('adds vat', () => {
    expect(withVat(10)).toBeCloseTo(12, 5);
  });
});
""",
    GO: """package cart

func TestTotal(t *testing.T) {
	cart := New(2, 3)
	if cart.Total() != 5 || cart.Currency != "EUR" {
		t.Errorf("got %v", cart)
	}
}

func TestRefundTwice(t *testing.T) {
	err := RefundOrder(paidOrder(), 2)
	require.EqualError(t, err, "twice")
}

func TestVat(t *testing.T) {
	tests := []struct{ net, gross int }{
		{10, 12},
		{0, 0},
		{-5, -6},
	}
	for _, tt := range tests {
		assert.Equal(t, tt.gross, WithVat(tt.net))
	}
}
""",
    RUST: """pub fn total(prices: &[u32]) -> u32 {
    prices.iter().sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn totals() {
        let cart = Cart::new(&[2, 3]);
        assert_eq!(cart.total(), 5);
        assert_eq!(cart.currency, "EUR");
    }

    #[test]
    fn refund_twice() {
        assert!(matches!(refund_order(paid_order(), 2), Err(Refund::Twice)));
    }
}
""",
    JAVA: """class CartTest {
    @Test
    void totals() {
        Cart cart = new Cart(2, 3);
        assertEquals(5, cart.total());
        assertThat(cart.currency()).isEqualTo("EUR");
    }

    @Test
    void refundTwice() {
        assertThrows(AlreadyRefunded.class, () -> refundOrder(paidOrder(), 2));
    }

    @Test
    void vat() {
        assertEquals(12.0, withVat(10), 0.01);
    }
}
""",
}


def refund_test(path):
    """The paragraph of the suite that tests refunds."""
    found = next(part for part in SUITES[path].split("\n\n") if "efund" in part)
    return found.removesuffix("}\n") if path == RUST else found + "\n"
